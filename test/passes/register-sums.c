// The sums of a register tile stay in registers, though they lie in rows of an unknown length, and
// in the array that the loop reads. Where another reference may name one, they keep their bits too.
// DEFINE: %{machine} = -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-cache=L1=48K:12
// RUN: clang -O2 -ffp-contract=off -fno-slp-vectorize -S -emit-llvm -DKERNEL_ONLY %s -o %t.ll \
// RUN:   -fplugin=%plugin %{machine}
// RUN: awk 'BEGIN { RS = "" } gsub(/fmul/, "&") >= 4 && !/store/ { found = 1 } END { exit !found }' %t.ll
// RUN: clang -O2 -ffp-contract=off %s -o %t.plain
// RUN: clang -O2 -ffp-contract=off %s -o %t.new -fplugin=%plugin %{machine} \
// RUN:   -g -Rpass=footprint 2>&1 | FileCheck %s
// RUN: %t.plain > %t.expected && %t.new | cmp - %t.expected
// CHECK-COUNT-2: remark: {{.*}}unrolled and jammed i by {{.*}}k is innermost
#include <stdio.h>

__attribute__((noinline)) void columns(int n, double a[n][n])
{
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++)
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
}

#ifndef KERNEL_ONLY
__attribute__((noinline)) void through_itself(int n, double a[n][n])
{
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++)
      for (int k = 0; k < n; k++)
        a[i][j] -= a[i][k] * a[j][k];
}

int main(void)
{
  enum { N = 203 };
  static double a[N][N];
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = (i * 37 % 101) / 70001.0;
  columns(N, a);
  through_itself(N, a);
  for (int i = 0; i < N * N; i++)
    printf("%a\n", a[i / N][i % N]);
}
#endif
