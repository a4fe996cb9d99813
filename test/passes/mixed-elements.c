// Packing copies all the bits of an element, though the array's first access uses only some.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -mllvm -polly-codegen-emit-rtc-print -Rpass=footprint 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: blend{{.*}}RTC: -1
#include <stdio.h>

enum { N = 211 };
typedef union {
  struct {
    unsigned colour : 24;
    unsigned char alpha;
  };
  unsigned word;
} pixel;
pixel image[N + 1][N];
unsigned weights[N][N], blended[N][N];

__attribute__((noinline)) void blend(int n, pixel p[n + 1][n], unsigned w[n][n], unsigned to[n][n])
{
  for (int c = 0; c < n; c++)
    to[0][c] = p[n][c].colour;
  // PLAN: :[[@LINE+1]]:{{.*}}remark: {{.*}}copied each tile
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      for (int k = 0; k < n; k++)
        to[r][c] += w[r][k] * p[k][c].word;
}

int main(void)
{
  static volatile int n = N;
  for (unsigned i = 0; i < N * N; i++) {
    image[i / N][i % N].word = i * 2654435761u;
    weights[i / N][i % N] = i % 13;
  }
  blend(n, image, weights, blended);
  unsigned long sum = 0;
  for (int i = 0; i < N * N; i++)
    sum = sum * 31 + blended[i / N][i % N];
  printf("sum %lu\n", sum);
}
