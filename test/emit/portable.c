// The usual differences between compilers and builds do not turn the new loops off.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c 2> %t.log
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc -DOTHER %s -o %t.before && %t.before > %t.expected
// RUN: gcc -DOTHER -I%S -Wall -Wconversion -Werror '-DRAN()=puts(__func__)' %t.marked.c -o %t.after
// RUN: %t.after > %t.out && grep = %t.out | diff - %t.expected
// RUN: grep -v = %t.out | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: gcc -DBARE -I%S '-DRAN()=puts(__func__)' %t.marked.c -o %t.bare
// RUN: %t.bare > %t.out && grep hinted %t.out && not grep restricted %t.out
// clang-format off
#include "Inputs/late-guard.h"

#include <stdio.h>

#if defined BARE
#define HELPER static
#define ONLY
#define LINE 8
#elif defined __clang__
#define HELPER static inline __attribute__((always_inline, nodebug))
#define ONLY restrict
#define LINE 32
#else
#define HELPER static __inline__ __attribute__((unused))
#define ONLY __restrict__
#define LINE 64
#endif
#define ALIGNED(bytes) __attribute__((aligned(bytes)))

#define N 400
#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
_Alignas(LINE) double a[N][N];
double b[N][N] ALIGNED(LINE);

// CHECK: hinted
HELPER double half(double x) { return x / 2; }
void hinted(int n) { NEST a[i][j] += half(b[i][j]) + i; }

// CHECK: restricted
void restricted(int n, double *ONLY to, double *ONLY from) { NEST to[i * n + j] += from[i * n + j]; }

// CHECK: fields
void fields(int n, grid *to, grid *from) { NEST to->cells[i * n + j] += from->cells[i * n + j]; }

// CHECK: guarded
#ifndef HAVE_PAIR
#define HAVE_PAIR 1
typedef double part;
typedef struct { part x, y; } pair;
#endif
pair pairs[N][N];
void guarded(int n) { NEST pairs[i][j].x += pairs[i][j].y + a[i][j]; }

// Here another build does have a rival for the guarded type.
#ifdef HAVE_SPAN
typedef union { double low, high; } span;
#endif
#ifndef HAVE_SPAN
#define HAVE_SPAN
typedef struct { double low, high; } span;
#endif
span spans[N][N];
// LOG: :[[#@LINE+1]]:{{.*}} left alone: another build may change
void rival(int n) { NEST spans[i][j].low += spans[i][j].high; }

int main(void)
{
  hinted(N);
  restricted(N, (double *)b, (double *)a);
  fields(N, &(grid){.cells = (double *)a}, &(grid){.cells = (double *)b});
  guarded(N);
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += pairs[i / N][i % N].x * (i % 13);
  printf("sum = %a\n", sum);
}
