// Arrays that are declared in a nest stay alive, and apart, in a second version of it.
// DEFINE: %{cc} = clang -O2 -ffp-contract=off %s -o %t.after -fplugin=%plugin \
// DEFINE:   -fplugin-arg-footprint-cache=L1=2K:8 -mllvm -polly-codegen-emit-rtc-print
// DEFINE: %{check} = %t.after 2> %t.actual | FileCheck %s && cmp %t.expected %t.actual
// RUN: clang -ffp-contract=off %s -o %t.before && %t.before 2> %t.expected
// RUN: %{cc} -fverify-intermediate-code && %{check}
// RUN: %{cc} -fsanitize=address && %{check}
#include <stdio.h>

// Fusion makes the lives of the two arrays overlap, so they cannot share a stack slot.
// CHECK: F: scopes{{.*}}RTC: -1
__attribute__((noinline)) void scopes(int steps, unsigned n, unsigned m, double *a)
{
  for (int t = 0; t < steps; t++) {
    {
      double terms[100];
      for (unsigned j = 0; j < m; j++)
        terms[j] = t + j;
      for (unsigned j = 0; j < m; j++)
        for (unsigned i = 0; i < n; i++)
          a[i * m + j] += terms[j];
    }
    {
      double factors[100];
      for (unsigned j = 0; j < m; j++)
        factors[j] = t * j;
      for (unsigned j = 0; j < m; j++)
        for (unsigned i = 0; i < n; i++)
          a[i * m + j] *= factors[j];
    }
  }
}

// The pointer's address is the same throughout, but nothing is there before the nest.
// CHECK: F: chosen{{.*}}RTC: -1
__attribute__((noinline)) void chosen(int which, unsigned n, unsigned m, double *a, double *b,
                                      double *c)
{
  for (int t = 1; t < 5; t *= 2) {
    double *sources[2] = {b, c};
    const double *source = sources[which];
    for (unsigned j = 0; j < m; j++)
      for (unsigned i = 0; i < n; i++)
        a[i * m + j] += source[i * m + j];
  }
}

int main(void)
{
  enum { N = 670, M = 90 };
  static double a[N * M], b[N * M], c[N * M];
  for (int i = 0; i < N * M; i++)
    b[i] = i % 17, c[i] = i % 23;
  scopes(3, N, M, a);
  chosen(1, N, M, a, b, c);
  fwrite(a, sizeof a, 1, stderr);
}
