// A special version takes in the whole nest, although a loop within it could be modelled by itself.
// DEFINE: %{cc} = clang -O2 -ffp-contract=off %s
// RUN: %{cc} -o %t.plain && %t.plain 2> %t.expected
// RUN: %{cc} -o %t.new -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint \
// RUN:   -fno-caret-diagnostics -mllvm -polly-codegen-emit-rtc-print 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: %t.new 2> %t.actual | FileCheck %s --check-prefix=RAN && cmp %t.expected %t.actual
// RAN-COUNT-4: F: product{{.*}}RTC: -1
// RAN: F: by_rows{{.*}}RTC: -1
// RAN: F: turn{{.*}}RTC: -1
// RAN: F: listed{{.*}}RTC: -1
#include <stdio.h>
#include <string.h>
#define KERNEL __attribute__((noinline)) void

KERNEL product(int n, const double *beta, double c[restrict n][n], double a[restrict n][n])
{
  // CHECK: [[@LINE+1]]:3: remark: distributed j into 3 loops; tiled {{.*}} at n = {{[0-9]+}}; runs if n >=
  for (int j = 0; j < n; j++) {
    if (*beta == 0)
      memset(c[j], 0, n * sizeof(double));
    else if (*beta != 1)
      for (int i = 0; i < n; i++)
        c[j][i] *= *beta;
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++)
        c[j][i] += a[j][k] * a[k][i];
  }
}

// Each arm of a switch may be the one that runs.
KERNEL by_rows(int n, int adds, double c[restrict n][n], double a[restrict n][n])
{
  // CHECK: [[@LINE+1]]:3: remark: distributed j into 2 loops; reordered to i, j; {{.*}} at n = {{[0-9]+}}; runs if n >=
  for (int j = 0; j < n; j++)
    if (adds > 0)
      for (int i = 0; i < n; i++)
        c[i][j] += a[i][j];
    else
      for (int i = 0; i < n; i++)
        c[i][j] *= a[i][j];
}

typedef struct {
  short luma, blue, red;
} pixel;

KERNEL turn(int height, int width, const pixel *from, pixel *to)
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}unrolled and jammed
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      to[x * height + (height - 1 - y)] = from[y * width + x];
}

// No version can model the outer loop, so the inner ones get their turn.
KERNEL listed(int n, const int *planes, double c[][n][n])
{
  for (int p = 0; p < 2; p++) {
    double(*plane)[n] = c[planes[p]];
    // CHECK: [[@LINE+1]]:5: remark: reordered to i, j
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        plane[i][j] += 1;
  }
}

// Each iteration has its own bytes from alloca, though an array's scope ends just before.
KERNEL remember(int n, double c[n][n])
{
  enum { COUNT = 3 };
  const int length = 2;
  int *kept[COUNT];
  for (int t = 0; t < COUNT; t++) {
    {
      int scoped[length];
      scoped[0] = t;
      c[0][t] = scoped[0];
    }
    *(kept[t] = __builtin_alloca(16)) = t;
  }
  // CHECK: [[@LINE+1]]:3: remark: reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[i][j] += 1;
  fprintf(stderr, "%d %d\n", *kept[0], *kept[COUNT - 1]);
}

static void print_hash(const void *data, size_t bytes)
{
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++)
    hash = hash * 31 + ((const unsigned char *)data)[i];
  fprintf(stderr, "%lx\n", hash);
}

int main(int argc, char **argv)
{
  enum { N = 311, HEIGHT = 512, WIDTH = 203 };
  static double a[N * N], c[2 * N * N];
  static pixel image[HEIGHT * WIDTH], turned[HEIGHT * WIDTH];
  volatile int n = N, height = HEIGHT, width = WIDTH;
  for (int i = 0; i < N * N; i++)
    a[i] = i * 37 % 101 / 7.0;
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    image[i] = (pixel){i, i / 3, i / 7};
  const double betas[] = {0.5, -0.0, 1, 3};
  for (int i = 0; i < 4; i++) {
    product(n, &betas[i], (void *)c, (void *)a);
    print_hash(c, sizeof c);
  }
  by_rows(n, argc, (void *)c, (void *)a);
  by_rows(n, -argc, (void *)c, (void *)a);
  remember(n, (void *)c);
  turn(height, width, image, turned);
  listed(n, (int[]){argc, 0}, (void *)c);
  print_hash(c, sizeof c);
  print_hash(turned, sizeof turned);
}
