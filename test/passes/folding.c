// However LLVM comes to know the factors of a product, in a nest or beside it, the bits stay.
// RUN: for flags in -O2 "-O3 -march=native"; do \
// RUN:   clang $flags %s -lm -o %t.old && %t.old > %t.expected && \
// RUN:   clang $flags %s -lm -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:     -Rpass=footprint 2>&1 | FileCheck %s && %t.new | diff %t.expected - || exit 1; done
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 700 };
double x[N][N], y[N][N], gain;
static double zeros[N][N];
#define KERNEL __attribute__((noinline)) void
#define EACH for (int c = 0; c < n; c++) for (int r = 0; r < n; r++)

// CHECK-DAG: :[[@LINE+1]]:{{.*}}remark: reordered
KERNEL grid(int n, double step) { EACH x[r][c] += r * step; }
// CHECK-DAG: :[[@LINE+1]]:{{.*}}remark: reordered
KERNEL tested(int n, int k) { if (k == 7) EACH x[r][c] += k * 0.3; }
KERNEL switched(int n, int k) { switch (k) { case 7: EACH x[r][c] += k * 0.9; break; case 9: gain = 1; } }
KERNEL edge(int n) { EACH x[r][c] += (r < 2 ? 0.9 : 0.7) * 0.3; }
KERNEL third_row(int n) { EACH if (r == 3) x[r][c] += r * 0.1; else x[r][c] += y[r][c]; }
KERNEL unswitched(int n, int k) { EACH x[r][c] += (k ? 0.9 : 0.7) * 0.3; }
KERNEL first(int n)
{
  for (int c = 0; c < n; c++) {
    double weight = 0.9;
    for (int r = 0; r < n; r++)
      x[r][c] += weight * 0.3, weight = 0.7;
  }
}
KERNEL signs(int n)
{
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) zeros[r][c] = 0;
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) x[r][c] = fmax(-0.0 * y[r][c], zeros[r][c]);
}

static double after(int n, double u, double v) { EACH x[r][c] += y[c][r]; return u * v - 1; }
static void hands_back(int n, double u, double *out) { EACH x[r][c] += y[c][r]; *out = u / 2; }
static double once(int n, double u, double v) { EACH x[r][c] += y[c][r]; return u * v - 1; }
static void taps(int n, int count, const double *w)
{
  for (int k = 0; k < count; k++)
    EACH x[r][c] += w[k] * 0.3;
}

static void show(void)
{
  unsigned long long hash = 0, bits;
  for (int i = 0; i < N * N; i++) {
    memcpy(&bits, &x[i / N][i % N], sizeof bits);
    hash = (hash ^ hash >> 29) * 31 + bits;
    x[i / N][i % N] = -0.27, y[i / N][i % N] = 0.5;
  }
  printf("%llx\n", hash);
}

int main(int argc, char **argv)
{
  static const double weights[] = {0.9, 0.7};
  int n = N * argc;
  double half;
  show();
  grid(n, 0.1 * argc), show();
  tested(n, 7 * argc), show();
  switched(n, 7 * argc), show();
  edge(n), show();
  third_row(n), show();
  unswitched(n, argc), show();
  first(n), show();
  signs(n), show();
  taps(n, 1, weights), taps(n, 1, weights + 1), show();
  printf("%a %a\n", after(n, 0.2, 5), after(n, 0.7, 1.3));
  printf("%a\n", once(n, 0.1, 10));
  hands_back(n, 0.2, &half), printf("%a\n", half * 10 - 1);
  hands_back(n, 0.4, &half), printf("%a\n", half * 5 - 1);
}
