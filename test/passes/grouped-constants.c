// A group would hide constants that LLVM follows through separate arrays, and folds without fusing.
// DEFINE: %{cc} = clang -O2 -march=native %s -o %t
// RUN: %{cc} && %t > %t.expected
// RUN: %{cc} -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=regrouped
// RUN: %t | cmp - %t.expected
// CHECK: remark: regrouped charge and mass by element
#include <stdio.h>

enum { N = 100000 };
static double at_zero[N], before_call[N], mass[N], charge[N];
int order[N];
volatile int size = N;

__attribute__((noinline)) void weigh(int i)
{
  mass[i] = charge[i] = i;
}

__attribute__((noinline)) double gather(int n)
{
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += at_zero[order[i]] + before_call[order[i]] + mass[order[i]] + charge[order[i]];
  return sum;
}

int main(void)
{
  int n = size;
  for (int i = 0; i < n; i++) {
    before_call[i] = 0.3;
    weigh(i);
    order[i] = i * 7919L % n + (before_call[i] * 0.9 - 0.27 * (i >= size - n) != 0);
    order[i] %= n;
  }
  at_zero[0] = 0.1;
  weigh(n / 2);
  printf("%a\n", at_zero[0] * 0.7 - 7.0 * n / (100.0 * N));
  for (int t = 0; t < 50; t++)
    printf("%a\n", gather(size));
}
