// Sizes at which a new bound could overflow go to the original loops; ordinary ones do not.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -mllvm -polly-codegen-emit-rtc-print
// RUN: timeout 20 %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: shifted{{.*}}RTC: -1
// CHECK: F: reach{{.*}}RTC: -1
// CHECK: F: shifted{{.*}}RTC: 0
// CHECK: F: reach{{.*}}RTC: 0
#include <stdint.h>
#include <stdio.h>

enum { N = 1601 };
double x[N * N], y[N * N];

__attribute__((noinline)) void shifted(int64_t from, int64_t to, int n, double p[n][n], double q[n][n])
{
  for (int64_t r = from; r < to; r++)
    for (int64_t c = from; c < to; c++)
      p[c - from][r - from] -= q[r - from][c - from];
}

__attribute__((noinline)) void reach(int64_t most, int n, double p[n][n], double q[n][n])
{
  for (int64_t r = 0; r < n; r++)
    for (int64_t c = 0; c < n; c++)
      if (c - r <= most)
        p[c][r] += 2 * q[r][c];
}

__attribute__((noinline)) void at_the_end(int n, double p[n][n], double q[n][n])
{
  for (int64_t r = 0; r < n; r++)
    for (int64_t c = 0; c < n; c++)
      if (c - r <= INT64_MAX - 3)
        p[c][r] += 4 * q[r][c];
}

int main(void)
{
  static volatile int64_t ends[] = {1000000, INT64_MAX}, n = N;
  for (int i = 0; i < N * N; i++)
    y[i] = i % 11;
  for (int k = 0; k < 2; k++) {
    shifted(ends[k] - n, ends[k], n, (void *)x, (void *)y);
    reach(ends[k], n, (void *)x, (void *)y);
    at_the_end(n, (void *)x, (void *)y);
    double sum = 0;
    for (int i = 0; i < N * N; i++)
      sum += x[i];
    printf("sum %a\n", sum);
  }
}
