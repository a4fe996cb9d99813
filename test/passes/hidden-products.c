// Under -ffp-contract=fast, the code generator also fuses the last product of an integer power, and
// products that a pragma asks it not to.
// DEFINE: %{cc} = clang -O2 -march=native -ffp-contract=fast %s -o %t
// RUN: %{cc} && %t 2> %t.expected
// RUN: %{cc} -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -mllvm -polly-codegen-emit-rtc-print
// RUN: %t 2> %t.actual | FileCheck %s && cmp %t.expected %t.actual
#include <stdio.h>

enum { N = 1000 };
double x[N][N], y[N][N];
static double cubes[N][N];
volatile int size = N;

#define BY_COLUMNS(name, value)                                                                    \
  __attribute__((noinline)) void name(int n)                                                       \
  {                                                                                                \
    for (int j = 0; j < n; j++)                                                                    \
      for (int i = 0; i < n; i++)                                                                  \
        y[i][j] = value;                                                                           \
  }
// CHECK: odd{{.*}}RTC: -1
BY_COLUMNS(odd, __builtin_powi(x[i][j], 7) - y[i][j])
// CHECK: even{{.*}}RTC: -1
BY_COLUMNS(even, y[i][j] - __builtin_powi(x[i][j], 4))
// CHECK: by_row{{.*}}RTC: -1
BY_COLUMNS(by_row, y[i][j] + __builtin_powi(x[0][i], 3))
BY_COLUMNS(shared, (x[i][j] * x[i][j] - y[i][j]) / __builtin_powi(x[i][j], 3))

// CHECK: stored{{.*}}RTC: -1
__attribute__((noinline)) void stored(int n)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      cubes[i][j] = __builtin_powi(x[i][j], 3);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i][j] -= cubes[i][j];
}

// CHECK: forwarded{{.*}}RTC: -1
__attribute__((noinline)) void forwarded(int n)
{
  static int exponents[N][N];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      exponents[i][j] = 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i][j] -= __builtin_powi(x[i][j], exponents[i][j]);
}

// CHECK: ignored{{.*}}RTC: -1
__attribute__((noinline)) void ignored(int n)
{
#pragma STDC FP_CONTRACT OFF
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      x[i][j] += y[i][j];
  puts("");
  for (int j = 0; j < n; j++)
    y[1][j] -= x[1][j] * x[2][j];
}

static void run(const char *name, void (*kernel)(int))
{
  for (int i = 0; i < N * N; i++) {
    x[i / N][i % N] = 1 + i % 89 / 97.0;
    y[i / N][i % N] = i % 83 / 7.0;
  }
  printf("%s ", name);
  kernel(size);
  fwrite(y, sizeof y[0], 4, stderr);
}

int main(void)
{
  run("odd", odd);
  run("even", even);
  run("by_row", by_row);
  run("shared", shared);
  run("stored", stored);
  run("forwarded", forwarded);
  run("ignored", ignored);
}
