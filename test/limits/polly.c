// Polly's phases stop where their budgets end, and the nests around a hard one lose nothing.
// DEFINE: %{cc} = clang -O2 -g -Werror -fplugin=%plugin -fplugin-arg-footprint-machine=zen3
// RUN: %{cc} -Rpass=footprint -Rpass-missed=footprint -c %s -o %t.o 2>&1 | FileCheck %s

// Wherever a phase is left, nothing is printed and the program is right.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: for limit in 0.0001 0.01 0.04 0.1 0.2; do \
// RUN:   %{cc} -fplugin-arg-footprint-function=product -fplugin-arg-footprint-time-limit=$limit %s -o %t.new 2>&1 | \
// RUN:     count 0 && %t.new | diff %t.expected - || exit 1; done
// RUN: %{cc} -fplugin-arg-footprint-function=product -fplugin-arg-footprint-time-limit=0.0001 \
// RUN:   -Rpass-missed=footprint -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SHORT
#include <stdio.h>

enum { N = 200 };
double a[N][N], b[N][N], c[N][N], cube[64][128][128];
int from[3], to[3];

__attribute__((noinline)) void product(int n, double x[n][n], double y[n][n], double z[n][n])
{
  // CHECK: :[[@LINE+3]]:3: remark: {{.*}}vectorised
  // SHORT: :[[@LINE+2]]:3: remark: left alone: it takes more work than the limit allows
  // SHORT-NOT: remark
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += y[i][k] * z[k][j];
      x[i][j] = sum;
    }
}

// A single loop that shares no data is not modelled at all.
double beside_remainders(int n, double x[restrict n][n])
{
  int p0 = from[0], p1 = to[0], q0 = from[1], q1 = to[1], r0 = from[2], r1 = to[2];
  // CHECK: :[[@LINE+1]]:3: remark: reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      x[i][j] += 1;
  double sum = 0;
  for (int t = 0; t < 900; t++) {
    int p = 7 * t % 64, q = 3 * t % 128, r = 11 * t % 128;
    if (p >= p0 && p < p1 && q >= q0 && q < q1 && r >= r0 && r < r1)
      sum += cube[p - p0][q - q0][r - r0];
  }
  return sum;
}

// In a nest, the same conditions use up the model builder's budget. It is tried once.
void with_remainders(int n)
{
  int p0 = from[0], p1 = to[0], q0 = from[1], q1 = to[1], r0 = from[2], r1 = to[2];
  // CHECK: :[[@LINE+2]]:3: remark: left alone: it takes more work than the limit allows
  // CHECK-NOT: :[[@LINE+1]]:3: remark
  for (int s = 0; s < n; s++)
    for (int t = 1; t <= 900; t++) {
      int p = (7 * t + s) % 64;
      if (p >= p0 && p <= p1) {
        int q = 3 * t % 128;
        if (q >= q0 && q <= q1) {
          int r = 11 * t % 128;
          if (r >= r0 && r <= r1)
            cube[p - p0][q - q0][r - r0] += s;
        }
      }
    }
}

int main(void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      b[i][j] = 1.0 / (1 + i + 3 * j);
  volatile int n = N;
  product(n, a, b, b);
  printf("%a %a\n", a[3][N - 1], a[N - 1][7]);
}
