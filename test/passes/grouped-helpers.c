// A constant may reach an element through an argument or a helper, and come back through another.
// In a group, the call between would hide it from LLVM.
// DEFINE: %{cc} = clang -O2 -march=native %s -o %t
// RUN: %{cc} && %t > %t.expected
// RUN: %{cc} -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=regrouped
// RUN: %t | cmp - %t.expected
// CHECK: remark: regrouped {{mass and charge|charge and mass}} by element
#include <stdio.h>

enum { N = 100000 };
static double by_argument[N], by_setter[N], by_getter[N], by_short_loop[N], mass[N], charge[N];
int order[N];
double residue[4][N];
volatile int size = N;

__attribute__((noinline)) void weigh(int i)
{
  mass[i] = charge[i] = i;
}

__attribute__((noinline)) double gather(int n)
{
  double sum = 0;
  for (int i = 0; i < n; i++) {
    int k = order[i];
    sum += by_argument[k] + by_setter[k] + by_getter[k] + by_short_loop[k] + mass[k] + charge[k];
  }
  return sum;
}

static void set(int i)
{
  by_setter[i] = 0.3;
}

static double get(int i)
{
  return by_getter[i];
}

static void fill(int n, double value)
{
  for (int i = 0; i < n; i++) {
    by_argument[i] = value;
    set(i);
    by_getter[i] = 0.3;
    for (int k = 0; k < 2; k++)
      by_short_loop[i] = 0.3;
    weigh(i);
    residue[0][i] += by_argument[i] * 0.9;
    residue[1][i] += by_setter[i] * 0.9;
    residue[2][i] += get(i) * 0.9;
    residue[3][i] += by_short_loop[i] * 0.9;
  }
}

int main(void)
{
  int n = size;
  for (int i = 0; i < n; i++) {
    order[i] = i * 7919L % n;
    residue[0][i] = residue[1][i] = residue[2][i] = residue[3][i] = -0.27;
  }
  fill(n, 0.3);
  for (int t = 0; t < 50; t++)
    printf("%a %a\n", gather(size), residue[t % 4][t]);
}
