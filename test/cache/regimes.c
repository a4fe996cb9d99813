// Misses as formulas, and the sizes at which they change.
// RUN: footprint analyze --cache L1=32K:8 --cache L2=512K:8 %s | FileCheck %s

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define WIDTH 5

// CHECK-LABEL: region in by_rows
// CHECK:      Misses as formulas, for lines of 64 bytes
// CHECK-NEXT: about 3*n^2/8 while every reuse hits{{$}}
// CHECK-NEXT: about n^3/8 once 8*n^2{{.*}} exceeds the cache{{$}}
// CHECK-NEXT: B stops fitting L1 above n = 6{{[2-4]}}, L2 above n = 25{{[4-6]}} (reuse in loop i, line [[@LINE+5]])
// CHECK-NEXT: about n^3/4 once 16*n exceeds the cache
// CHECK-NEXT: C stops fitting L1 above n = 204{{.}},
void by_rows(int n, double C[n][n], double A[n][n], double B[n][n])
{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
}

// CHECK-LABEL: region in by_columns
// CHECK:      about 9*n*m*p/8 once 72*p exceeds the cache
// CHECK-NEXT: B stops fitting L1 above p = 45{{[45]}}, L2 above p = 728{{.}} (reuse in loop j,
void by_columns(int n, int m, int p, double C[n][m], double A[n][p], double B[p][m])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        C[i][j] += A[i][k] * B[k][j];
}

// RUN: footprint analyze --cache L1=32K:8 --cache L2=512K:8 %s --function by_columns \
// RUN:   --param n=500 --param m=400 --param p=600 | FileCheck %s --check-prefix=KNOWN
// KNOWN:      about n*m*p/8{{.*}} once 8*m*p{{.*}} exceeds the cache <- L2 at these sizes
// KNOWN-NEXT: B stops fitting L1 above p = 9 with m = 400, L2 above m = 10{{[78]}} with p = 600
// KNOWN:      about 9*n*m*p/8 once 72*p exceeds the cache <- L1 at these sizes

// RUN: footprint analyze --cache L1=32K:8 --line 128 %s --function by_columns \
// RUN:   | FileCheck %s --check-prefix=LINE
// LINE: about 17*n*m*p/16 once 136*p exceeds the cache

// RUN: footprint analyze --cache L2=512K:8 %s --function by_rows --param n=300 --format json \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON:      "regimes": [
// JSON:      "when": "8*n^2{{.*}} <= cache_bytes",
// JSON-NEXT: "working_set_bytes": null,
// JSON-NEXT: "misses": "3*n^2/8",
// JSON:      "when": "8*n^2{{.*}} > cache_bytes and 16*n{{.*}} <= cache_bytes",
// JSON-NEXT: "working_set_bytes": "8*n^2{{.*}}",
// JSON-NEXT: "misses": "n^3/8",
// JSON-NEXT: "line_bytes": 64,
// JSON-NEXT: "caches": [
// JSON-NEXT: "L2"
// JSON:      "exact": false
// JSON:      "cliffs": [
// JSON:      "cache": "L2",
// JSON-NEXT: "regime": 1,
// JSON-NEXT: "parameters": [
// JSON-NEXT: "n"
// JSON:      "value": 25{{[4-6]}},
// JSON:      "arrays": [
// JSON-NEXT: "B"
// JSON:      "loop": "i",
// JSON:      "exact": false

// CHECK-LABEL: region in tiled
// CHECK:      first cliff: A stops fitting L1 above b = {{2[89]|3[0-3]}}
// CHECK:      about n^3/(8*b){{.*}} once 8*n^2{{.*}} exceeds the cache
// CHECK-NEXT: B is fetched again (reuse in loop ii,
// CHECK-NEXT: about n^3/(4*b){{.*}} once 16*n*b{{.*}} exceeds the cache
// CHECK-NEXT: C is fetched again (reuse in loop kk,
// CHECK-NEXT: about 3*n^3/(8*b){{.*}} once 32*b^2{{.*}} exceeds the cache
// CHECK-NEXT: A stops fitting L1 above b = {{2[89]|3[0-3]}}, L2 above b = 12{{.}} (reuse in loop jj,
// Formulas take a size to hold many tiles, however large those are.
// RUN: footprint analyze --cache L1=32K:8 %s --function tiled --param b=5000 \
// RUN:   | FileCheck %s --check-prefix=WIDE
// WIDE: about n^3/(4*b){{.*}} once 16*n*b{{.*}} exceeds the cache

// With few tiles, the other arrays still count.
// RUN: footprint analyze --cache L1=32K:8 %s --function tiled --param b=32 --param n=192 \
// RUN:   | FileCheck %s --check-prefix=FEW
// FEW: about n^3/(8*b) + n^2/4 once 8*n^2{{.*}} exceeds the cache
void tiled(int n, int b, double C[n][n], double A[n][n], double B[n][n])
{
  for (int ii = 0; ii < n; ii += b)
    for (int kk = 0; kk < n; kk += b)
      for (int jj = 0; jj < n; jj += b)
        for (int i = ii; i < MIN(ii + b, n); i++)
          for (int k = kk; k < MIN(kk + b, n); k++)
            for (int j = jj; j < MIN(jj + b, n); j++)
              C[i][j] += A[i][k] * B[k][j];
}

// CHECK-LABEL: region in short_of_a_tile
// CHECK: Misses as formulas: about n/2{{.*}} in any cache
void short_of_a_tile(int n, double A[n][3], double x[n])
{
  for (int jj = 0; jj < 3; jj += WIDTH)
    for (int i = 0; i < n; i++)
      for (int j = jj; j < MIN(jj + WIDTH, 3); j++)
        x[i] += A[i][j];
}

// CHECK-LABEL: region in triangle
// CHECK:      about n^2/8 once 16*n exceeds the cache
// CHECK-NEXT: x stops fitting L1 above n = 204{{.}} (wholly by {{[0-9]+}}),
// CHECK-NEXT: a gradual rise begins there)
void triangle(int n, double L[n][n], double x[n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
}

// A small constant makes no term negligible.
// CHECK-LABEL: region in filter
// CHECK: about n^2*WIDTH/16 + n^2/16 once 4*n*WIDTH + 4*n exceeds the cache
void filter(int n, float in[n + WIDTH][n], float out[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int w = 0; w < WIDTH; w++)
        out[i][j] += in[i + w][j];
}

// CHECK-LABEL: region in clear
// CHECK: Misses as formulas: about n^2/8 in any cache
void clear(int n, double A[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] = 0;
}

// A size below its tile has the formulas of the untiled nest.
// RUN: footprint analyze --cache L1=32K:full %s --function tiled --param b=128 --param n=56 \
// RUN:   | FileCheck %s --check-prefix=ONE
// ONE: next cliff: B stops fitting L1 above n = 6{{[0-4]}}
// ONE: while every reuse hits <- L1

// A step with no loop inside it is a stride.
// RUN: footprint analyze --cache L1=32K:full %s --function strided --param s=64 --param t=9 \
// RUN:   --param n=6000 | FileCheck %s --check-prefix=STRIDE
// STRIDE: a stops fitting L1 above n = 32768
// CHECK-LABEL: region in strided
// CHECK: Misses as formulas: unknown
void strided(int t, int n, int s, double *a)
{
  for (int r = 0; r < t; r++)
    for (int i = 0; i < n; i += s)
      a[i] += 1;
}

// An offset is taken to be small, in the footprint as in the regimes.
// CHECK-LABEL: region in lagged
// CHECK: a 8*m*n + 8*n*d [c]
// CHECK: a stops fitting L1 above n*d = 1365
void lagged(int m, int n, int d, double a[][n], double b[][n])
{
  for (int i = d; i < m + d; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[i][j] + a[i - d][j];
}
