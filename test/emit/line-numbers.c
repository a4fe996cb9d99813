// __LINE__ keeps its values, in new loops and after any edit, whichever branches a build takes.
// DEFINE: %{same} = sh -c 'for flag in -DSMALL -DTRACING; do \
// DEFINE:   gcc -w -I%S/Inputs $flag $0 -o %t.before && %t.before > %t.expected && \
// DEFINE:   gcc -w -I%S/Inputs $flag "-DRAN()=fputs(\"ran\\n\", stderr)" $1 -o %t.after && \
// DEFINE:   %t.after 2> %t.ran | cmp - %t.expected || exit 1; done'
// RUN: footprint optimize %s --machine zen3 --fuse force --regroup force -o %t.c 2>&1 | FileCheck %s
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: %{same} %s %t.marked.c
// RUN: grep -c ran %t.ran | grep -x 3
// RUN: footprint optimize %t.c --machine zen3 2> %t.log | cmp - %t.c
// RUN: grep 'besides 3 from an earlier run' %t.log

// RUN: footprint annotate %s --cache L1=32K:8 -o %t.notes.c
// RUN: grep -q '^  /. Analysed by footprint' %t.notes.c
// RUN: %{same} %s %t.notes.c
// RUN: footprint annotate %t.notes.c --cache L1=32K:8 | grep '^#line' > %t.again
// RUN: grep '^#line' %t.notes.c | cmp - %t.again

// RUN: footprint optimize %S/Inputs/traced.c --machine zen3 -o %t.traced.c 2>&1 | grep '1 of 1'
// RUN: %{same} %S/Inputs/traced.c %t.traced.c
// clang-format off
#include <stdio.h>
#define HERE __LINE__

static int a[600][600], u[600], v[600];

static void columns(int n)
{
#ifndef SMALL
  // CHECK: rewritten: reordered
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const int near = i + HERE;
      a[i][j] += near +
                 __LINE__;
    } printf("%d\n", __LINE__);
#else
  printf("%d\n", __LINE__);
#endif
  printf("%d %d\n", a[7][9], HERE);
}

#line 5000 "elsewhere.c"
static void fused(int n)
{
  // CHECK: rewritten: fused 2 loops
  for (int i = 0; i < n; i++) u[i] = HERE;
  int sum =
      __LINE__;
  for (int i = 0; i < n; i++) sum += u[i] + v[i] + __LINE__;
  printf("%d %d %s\n", sum, __LINE__, __FILE__);
  // CHECK: rewritten: reordered
#pragma footprint assume(n = 600)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] -= __LINE__;
}

// CHECK: regrouped
static double x[100000];
static double y[100000];

static double scattered(const int *index, int n)
{
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[index[i]] * y[index[i]];
  return sum + __LINE__;
}

int main(void)
{
  volatile int n = 600;
  columns(n);
  fused(n);
  printf("%d %g %d\n", a[1][2], scattered(v, n), __LINE__);
  return 0;
}
