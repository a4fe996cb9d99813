// Products and sums are fused in the new loops exactly where they are in the original.
// DEFINE: %{same} = sh -c 'clang -O2 "$@" %s -o %t.before && %t.before > %t.expected && \
// DEFINE:   clang -O2 "$@" %s -o %t.after -fplugin=%plugin -fplugin-arg-footprint-cache=L1=4K:8 \
// DEFINE:     -fplugin-arg-footprint-cache=L2=64K:8 -mllvm -polly-codegen-emit-rtc-print && \
// DEFINE:   %t.after > %t.out && grep ^hash %t.out | diff - %t.expected && FileCheck %s < %t.out' sh
// RUN: %{same}
// RUN: %{same} -march=native
// RUN: %{same} -march=native -ffp-contract=fast
#include <stdio.h>
#include <string.h>

enum { N = 320 };
static double a[N][N], b[N][N], c[N][N], out[N][N], scratch[N][N];
#define KERNEL static __attribute__((noinline)) void
#define BY_COLUMNS                                                                                 \
  for (int j = 0; j < n; j++)                                                                      \
    for (int i = 0; i < n; i++)

// Fusion and shrinking bring a product that was stored next to a sum.
// CHECK: F: stored{{.*}}RTC: -1
KERNEL stored(int n)
{
  (void)n;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      scratch[i][j] = a[i][j] * b[i][j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      out[i][j] = scratch[i][j] - c[i][j];
}

// One product is invariant in the original's inner loop, and one in the new inner loop.
// CHECK: F: hoisted{{.*}}RTC: -1
KERNEL hoisted(int n)
{
  BY_COLUMNS
  {
    double column = a[0][j] * b[0][j], row = a[1][i] * b[1][i];
    out[i][j] = (c[i][j] - column) + row;
  }
}

// Only one of two products is fused.
// CHECK: F: either{{.*}}RTC: -1
KERNEL either(int n)
{
  BY_COLUMNS
  {
    double x = a[i][j], y = b[i][j], z = c[i][j];
    out[i][j] = (z * 0.3 + x * 0.7) / (x * y - z * 0.1) / (x * 0.9 + y * z);
  }
}

// CHECK: F: accumulated{{.*}}RTC: -1
KERNEL accumulated(int n)
{
  BY_COLUMNS
  {
    double sum = c[j][i] * 0.3;
    for (int k = 0; k < n; k++)
      sum -= a[j][k] * b[k][i];
    out[j][i] = sum * 0.7 + c[j][i];
  }
}

// The weights are constants if the window is unrolled.
KERNEL window(int n)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - 10; j++) {
      double sum = 0;
      for (int u = 0; u < 5; u++)
        for (int v = 0; v < 5; v++)
          sum += a[i][j + u + v] * (v * 0.7 - u * 0.9);
      out[i][j] = sum;
    }
}

KERNEL table(int n)
{
  static double weights[3] = {0.1, 0.7, 0.3};
  BY_COLUMNS for (int k = 0; k < 3; k++) out[i][j] += a[i][j] * (weights[k] * 0.9 + b[i][j]);
}

// Reassociation orders the products, and the SLP vectoriser may pack those of adjacent elements.
KERNEL stencil(int n)
{
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      out[i][j] = 0.3 * a[i][j - 1] + 0.7 * a[i][j] - 0.9 * a[i][j + 1] + 0.3 * a[i - 1][j];
}

// The first store is dead, and the product then has one use.
KERNEL overwritten(int n)
{
  BY_COLUMNS
  {
    out[i][j] *= a[i][j];
    scratch[i][j] = b[i][j];
    out[i][j] -= c[i][j];
  }
}

// Unrolling puts each product next to the following iteration's sum.
KERNEL horner(int n)
{
  BY_COLUMNS
  {
    double value = 0;
    for (int k = 0; k < n / 16; k++)
      value = (value + a[k][j]) * b[k][i];
    out[i][j] = value;
  }
}

int main(void)
{
  static void (*volatile kernels[])(int) = {stored, hoisted, either,      accumulated, window,
                                            table,  stencil, overwritten, horner};
  for (int i = 0; i < N * N; i++) {
    a[i / N][i % N] = 1.0 / (i % 97 + 3);
    b[i / N][i % N] = 1.0 / (i % 89 + 7);
    c[i / N][i % N] = 1.0 / (i % 83 + 11);
  }
  for (int k = 0; k < 9; k++) {
    unsigned long long hash = 0, bits;
    kernels[k](N);
    for (int i = 0; i < N * N; i++) {
      memcpy(&bits, &out[i / N][i % N], sizeof bits);
      hash = hash * 31 + bits;
    }
    printf("hash %d %llx\n", k, hash);
  }
}
