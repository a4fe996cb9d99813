// Copies into buffers and sums kept in memory claim no more alignment than the source's accesses.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-cache=L1=4K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=64K:8 -mllvm -polly-codegen-emit-rtc-print
// RUN: %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
#include <stdio.h>

typedef double pair __attribute__((vector_size(16)));
typedef pair loose __attribute__((aligned(8)));
enum { N = 150 };
_Alignas(16) double store[3][2 * N * N + 2];

// CHECK: F: product{{.*}}RTC: -1
__attribute__((noinline)) void product(int n, loose z[n][n], loose x[n][n], loose y[n][n])
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      for (int k = 0; k < n; k++)
        z[r][c] += x[r][k] * y[k][c];
}

// CHECK: F: totals{{.*}}RTC: -1
__attribute__((noinline)) void totals(int n, loose *total, loose x[n][n])
{
  for (int c = 0; c < n; c++) {
    pair sum = {0, 0};
    for (int r = 0; r < n; r++)
      sum += x[r][c];
    total[c] = sum;
  }
}

int main(void)
{
  volatile int n = N;
  for (int i = 0; i < 2 * N * N; i++)
    store[1][i] = i % 7, store[2][i] = i % 5;
  product(n, (void *)(store[0] + 1), (void *)(store[1] + 1), (void *)(store[2] + 1));
  totals(n, (void *)(store[1] + 1), (void *)(store[0] + 1));
  printf("sum %a %a\n", store[1][1], store[1][2 * N]);
}
