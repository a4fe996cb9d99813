// A declaration joins a group only if its text means the same there, in every build.
// DEFINE: %{optimize} = footprint optimize --cache L1=32K:8 --regroup force -o %t.c
// RUN: %{optimize} %s -- -DFLAG=3 '-DSCALED=(LATE * 2)' 2>&1 | FileCheck %s
// RUN: for cc in gcc clang; do for f in %s %t.c; do \
// RUN:   $cc -Wall -Wextra -Wno-comment -Werror -fpack-struct=2 -DFLAG=3,4 -DWIDE '-DSCALED=(LATE * 2)' $f -o %t.exe && %t.exe || exit 1; done; done > %t.out
// RUN: uniq %t.out | count 1
// RUN: %{optimize} %s -- -DFLAG=3 -DSCALED=1 -fpack-struct=2 2>&1 | not grep ': regrouped'
// RUN: sed 's/^.. OPERATOR/_Pragma("pack(2)")/' %s > %t.operator.c
// RUN: %{optimize} %t.operator.c -- -DFLAG=3 -DSCALED=1 2>&1 | not grep ': regrouped'
// clang-format off
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef N
#define N 50000
#endif
#define USE(a, b) for (int i = 0; i < N; i++) { int k = i * (i & 7) % N; sum += (k + 1) * (a) + (b); }
#define HERE __LINE__
#define START 4
#ifdef WIDE
#define TAPS 1, 2
#else
#define TAPS 1
#endif
#pragma pack(push, 1)
struct header { char kind; int size; };
#pragma pack(pop)
// OPERATOR

// CHECK-DAG: regrouped a1 and a2
static int a1[N] = {START}, a2[N] = {CHAR_BIT};
// CHECK-DAG: in another build TAPS may be several first values of b1
static int b1[N] = {TAPS}, b2[N];
// CHECK-DAG: in another build FLAG may be several first values of c1
static int c1[N] = {FLAG}, c2[N];
// CHECK-DAG: the first value of d2 depends on where __LINE__ stands
static int d1[N], d2[N] = {HERE};
enum { LATE = 1 };
// CHECK-DAG: regroup e1 and e2{{.*}} a name that they use
static int e1[N];
#define LATE 9
static int e2[N] = {SCALED};
#ifdef WIDE
#pragma pack(2)
#endif
// CHECK-DAG: the pragma 'pack' may apply to their struct
static int f1[N], f2[N];
#ifdef WIDE
#pragma pack()
#endif
static signed char unit;
static int i1[N], i2[N];

int main(void)
{
  long sum = unit;
  // CHECK-DAG: regroup g1 and g2{{.*}} a name that they use
  static int g1[N * sizeof unit];
  signed char unit = 0;
  static int g2[N * sizeof unit];
  // CHECK-DAG: regrouped h1 and h2
  int *h1 = calloc(N, sizeof *h1), *h2 = calloc(N, sizeof *h2);
  if ((h1 && !h2) || !h1)
    abort();
  USE(a1[k], a2[k]) USE(b1[k], b2[k]) USE(c1[k], c2[k]) USE(d1[k], d2[k])
  USE(e1[k], e2[k]) USE(f1[k], f2[k]) USE(g1[k], g2[k]) USE(h1[k], h2[k])
  // CHECK-DAG: the alignment of an element of i1 is used
  USE(i1[k], i2[k])
  printf("%ld %zu %zu %zu\n", sum + unit, sizeof g2, sizeof h1[0], __alignof__(i1[0]));
  free(h1);
  free(h2);
}
