// Rewritten source gives the original's results under other flags and compilers. Its new loops run
// in just those builds in which the nest means what was modelled.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c -- -DSTEP_BACK=0 -DNDEBUG 2> %t.log
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// RUN: sed '/^ *} else$/{N;/\n#/s/^/puts(__func__);/}' %t.c > %t.marked.c
// DEFINE: %{cc} =
// DEFINE: %{prefixes} =
// DEFINE: %{check} = %{cc} -w %s -o %t.before && \
// DEFINE:   %{cc} -Wall -Wextra -I%S -Wundef -Wno-comment -Werror %t.marked.c -o %t.after && \
// DEFINE:   %t.before > %t.expected && %t.after > %t.out && grep = %t.out | cmp - %t.expected && \
// DEFINE:   grep -v = %t.out | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefixes=ANY,%{prefixes}

// REDEFINE: %{cc} = clang -DSTEP_BACK=0 -DNDEBUG
// REDEFINE: %{prefixes} = CLANG,SAME,SIZE
// RUN: %{check}
// REDEFINE: %{cc} = gcc -DSTEP_BACK=0 -DNDEBUG -DM=500 -DSCALE=0.25 -fno-builtin
// REDEFINE: %{prefixes} = SAME,SIZE
// RUN: %{check}
// REDEFINE: %{cc} = gcc -DSTEP_BACK=1 -DOTHER -DM=440+20
// REDEFINE: %{prefixes} = NOTHING_ELSE
// RUN: %{check} --allow-unused-prefixes
// clang-format off
#include "Inputs/other-builds.h"

#include <assert.h>
#include <stdio.h>

#define N 600
double a[N][N];
#define NEST for (int j = 0; j < N - 1; j++) for (int i = 1; i < N; i++)

// A nest that depends on nothing conditional checks nothing.
// RUN: sed -n '/^void plain/,/^}/p' %t.c | not grep as_modelled
// ANY: plain
double d[N][N];
void plain(void) { NEST d[i][j] = d[i][j] * 2 + j;
}

// CLANG: by_compiler
#if __GNUC__ > 4
#define SOURCE(row, column) a[(row) - 1][(column) + 1]
#else
#define SOURCE(row, column) a[row][column]
#endif
void by_compiler(void) { NEST a[i][j] = SOURCE(i, j) + 1; }

// SAME: by_flag
#define BEHIND(i) ((i) - STEP_BACK)
void by_flag(void) { NEST a[i][j] = a[i][j] + BEHIND(i); }

// SAME: only_elsewhere
static double mix(double x, int i, int j) { return x + i - j; }
#ifdef OTHER
#define mix(x, i, j) mix(x + a[i - 1][j + 1], i, j)
#endif
void only_elsewhere(void) { NEST a[i][j] = mix(a[i][j], i, j); }

// SAME: pasted
#define JOIN(x, y) x##y
void pasted(void) { NEST a[i][j] = JOIN(READ_, ONE)(i, j) + 3; }

// SAME: body_in_header
void body_in_header(void) { NEST a[i][j] = a[i][j] + weight(i); }

// SAME: type_in_header
void type_in_header(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if ((wide)(i * 2) < j + 600)
        a[i][j] += 1;
}

// SAME: shifted
static void shifted(int n, double (*ONLY to)[N], double (*ONLY from)[N])
{
  for (int j = 0; j < n - 1; j++)
    for (int i = 1; i < n; i++)
      to[i][j] = from[i - 1][j + 1] + 1;
}

// SAME: second_name
#ifdef OTHER
extern double b[N][N] __attribute__((alias("a")));
#else
double b[N][N];
#endif
void second_name(void) { NEST a[i][j] = b[i - 1][j + 1] + 1; }

// SAME: hidden
double c[N][N];
void hidden(void)
{
#ifdef OTHER
  double (*c)[N] = a;
#endif
  NEST a[i][j] = c[i - 1][j + 1] + 1;
}

// SAME: read_later
#ifdef OTHER
#define REPORT() printf("last = %d\n", k)
#else
#define REPORT()
#endif
void read_later(void)
{
  int k = 0, l;
  for (l = 0; l < N; l++)
    for (k = 0; k < N; k++)
      a[k][l] += l;
  REPORT();
}

// SAME: redirected
#ifdef OTHER
#define POINT(p, to) p = to
#define EXTRA do a[i][j] += a[i - 1][j + 1]; while (0)
#else
#define POINT(p, to)
#define EXTRA 0
#endif
static void redirected(double (*from)[N])
{
  double copy[N][N];
  for (int i = 0; i < N * N; i++)
    copy[i / N][i % N] = 0;
  POINT(from, copy);
  NEST copy[i][j] = from[i - 1][j + 1] + 1;
  a[1][1] = copy[N / 2][N / 4];
}

// SAME: statement
#pragma GCC diagnostic ignored "-Wunused-value"
void statement(void) { NEST { a[i][j] += 1; EXTRA; } }

// SAME: asserted
int calls;
void asserted(void) { NEST { assert((calls = calls / 2 + i) > 0); a[i][j] += 1; } }

// Sizes and numbers may change, as long as they stay single operands.
// SIZE: sized
#ifndef M
#define M 520
#endif
#ifndef SCALE
#define SCALE 0.5
#endif
void sized(void)
{
  for (int j = 0; j < M; j++)
    for (int i = 0; i < 2 * M - 450; i++)
      a[i][j] = a[i][j] * SCALE + 1;
}

// The condition of this #if has another value by the time of the nest.
#ifndef HAS_TWICE
#define HAS_TWICE
static double twice(double x) { return 2 * x; }
#endif
// LOG: :[[#@LINE+1]]:{{.*}} left alone: another build may change 'twice' in a way that new loops could not check
void untestable(void) { NEST a[i][j] = twice(a[i][j]); }

static void show(void)
{
  double sum = calls;
  for (int i = 0; i < N * N; i++) {
    sum += (a[i / N][i % N] + d[i / N][i % N]) * (i % 13);
    a[i / N][i % N] = i % 7;
  }
  printf("sum = %a\n", sum);
}

static void redirect(void) { redirected(d); }

int main(void)
{
  void (*const kernels[])(void) = {plain, by_compiler, by_flag, only_elsewhere, pasted, body_in_header};
  void (*const more[])(void) = {second_name, hidden, read_later, redirect, statement, asserted, sized, untestable};
  for (int i = 0; show(), i < 6; i++)
    kernels[i]();
  type_in_header(N);
  show();
  shifted(N, a, b);
  for (int i = 0; show(), i < 8; i++)
    more[i]();
}
