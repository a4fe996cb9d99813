// Polly drops a check that has a constant of 64 bits, and the new code with it. So checks have none.
// Constants from 2^32 up count in full towards the limit on sizes.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -mllvm -polly-codegen-emit-rtc-print
// RUN: timeout 20 %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: masked{{.*}}RTC: -1
// CHECK: F: masked{{.*}}RTC: 0
// CHECK: F: inclusive{{.*}}RTC: -1
// CHECK: F: scaled{{.*}}RTC: -1
// CHECK: F: scaled{{.*}}RTC: 0
#include <stdint.h>
#include <stdio.h>

enum { N = 801 };
double x[N + 1][N], y[N][N];

__attribute__((noinline)) void masked(int n, double (*p)[N], double (*q)[N])
{
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++)
      if (q[r][c] > 4)
        p[r][c] += q[r][c];
}

__attribute__((noinline)) void inclusive(size_t first, size_t last, size_t n, double *p, double *q)
{
  for (size_t c = 0; c < n; c++)
    for (size_t r = first; r <= last; r++)
      p[r * n + c] -= q[r * n + c];
}

__attribute__((noinline)) void scaled(int64_t most, int64_t n)
{
  for (int64_t c = 0; c < n; c++)
    for (int64_t r = 0; r < n; r++)
      if (r - c <= most * (INT64_C(1) << 33))
        x[r][c] += 1;
}

int main(void)
{
  static volatile int64_t zero;
  for (int i = 0; i < N * N; i++)
    y[i / N][i % N] = i % 11;
  masked(N + zero, x, y);
  masked(N + zero, x + 1, x);
  inclusive(2 + zero, N - 1 + zero, N + zero, (double *)x, (double *)y);
  scaled(zero, N + zero);
  scaled((1 << 30) - 1 + zero, N + zero);
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += x[i / N][i % N];
  printf("sum %a\n", sum);
}
