// Formulas for loops between two sizes, for a ring of rows, and for strides beyond a double's digits.
// RUN: footprint analyze %s --machine zen3 --function block | FileCheck %s --check-prefix=BLOCK
// BLOCK: x 8*(hi - lo)
// BLOCK: i x[j] -> x[j] 16*(hi - lo) + 8 3*(hi - lo)
// BLOCK: for a full tile of Bi x Bj
// BLOCK: i x[j] -> x[j] 16*Bj + 8 3*Bj
// BLOCK-NEXT: jj y[i] -> y[i] 8*Bi*Bj + 8*Bi + 8*Bj 3*Bi*Bj
void block(int n, int lo, int hi, double a[n][n], double *x, double *y)
{
  for (int i = lo; i < hi; i++)
    for (int j = lo; j < hi; j++)
      y[i] += a[i][j] * x[j];
}

// RUN: footprint analyze %s --machine zen3 --function ring | FileCheck %s --check-prefix=RING
// RING: footprint (bytes) 24*n
// RUN: footprint analyze %s --machine zen3 --function ring --param n=1 | FileCheck %s --check-prefix=ONE
// ONE: footprint (bytes) {{.*}} 16 B
void ring(int n, double r[3][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      r[i % 3][j] = r[(i + 1) % 3][j];
}

// RUN: footprint analyze %s --machine zen3 --function far --param n=1001 | FileCheck %s --check-prefix=FAR
// FAR: accesses 2
void far(int n, char *a)
{
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 4; j++)
      if (3 * i == 7 * j + 1)
        a[i * 4611686018427387L]++;
}

// Three rows just exceed L1, but its sets keep them. What misses is the second colour's sweep.
// RUN: footprint analyze %s --machine zen3 --function colours --param n=1500 | FileCheck %s --check-prefix=KEPT
// KEPT: misses in L1: 50% first touches of u; 50% lost reuses of u (in loop c,
void colours(int n, double u[n][n])
{
  for (int c = 0; c < 2; c++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + c) % 2; j < n - 1; j += 2)
        u[i][j] = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1];
}
