// The report has the source's names and iterator values, from plain IR and from optimised IR.
// RUN: clang -g -S -emit-llvm %s -o %t.ll
// RUN: opt -load-pass-plugin %plugin -passes='print<footprint;format=json;cache=L1=32K:8>' -disable-output %t.ll > %t.json
// RUN: python3 %S/Inputs/rows.py < %t.json | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: clang -fno-discard-value-names -S -emit-llvm %s -o - | opt -load-pass-plugin %plugin -passes='print<footprint;format=json;cache=L1=32K:8>' -disable-output | python3 %S/Inputs/rows.py | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: clang -g -O1 -S -emit-llvm %s -o - | opt -load-pass-plugin %plugin -passes='print<footprint;format=json;cache=L1=32K:8>' -disable-output | python3 %S/Inputs/rows.py | FileCheck %s

// Printing leaves the module as it was.
// RUN: opt -S %t.ll -o %t.before.ll
// RUN: opt -load-pass-plugin %plugin -passes='print<footprint;pairs;function=product>' -S %t.ll -o %t.after.ll | FileCheck %s --check-prefix=TEXT --implicit-check-not=triangular
// RUN: diff %t.before.ll %t.after.ll
// TEXT: product
// TEXT: 16*n + 8

// CHECK-LABEL: product: footprint 24*n^2
// CHECK-DAG: j | A[i][k] -> A[i][k] | 16*n + 8 |
// CHECK-DAG: i | B[k][j] -> B[k][j] | 8*n^2 + 16*n |
// PLAIN-DAG: k | C[i][j] -> C[i][j] | 24 | 3
void product(int n, double A[n][n], double B[n][n], double C[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

// CHECK-LABEL: triangular:
// PLAIN-DAG: j | x[i] -> x[i] | 24 | 3
// PLAIN-DAG: i | x[j] -> x[j] | 16*i + 8 | 3*i
void triangular(int n, double L[n][n], double *x)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
}

// CHECK-LABEL: stencil:
// PLAIN-DAG: i | a[i+1] -> a[i] | 32 | 4
// PLAIN-DAG: None | b[i] -> b[i] | 16*n - 16 | 6*n - 12
void stencil(int steps, int n, double *a, double *b)
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i <= n - 2; i++)
      b[i] = a[i - 1] + a[i] + a[i + 1];
    for (int i = 1; i <= n - 2; i++)
      a[i] = b[i];
  }
}

// Rows of a fixed length, or written out by hand, are recovered.
// CHECK-LABEL: fixed:
// CHECK: j | A[i][k] -> A[i][k] | 16*n + 8 |
void fixed(int n, double A[][1000], double B[][1000], double C[][1000])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

// CHECK-LABEL: flat:
// CHECK: j | A[i][k] -> A[i][k] | 16*n + 8 |
void flat(int n, double *A, double *B, double *C)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

// CHECK-LABEL: downward:
// PLAIN: i | x[j] -> x[j] | 16*i + 8 | 3*i
void downward(int n, double L[n][n], double *x, double *y)
{
  for (int i = n - 1; i >= 1; i--)
    for (int j = 0; j < i; j++)
      y[i] += L[i][j] * x[j];
}

// Tiles of 3 by 5 by 4 in i, k and j give the reference table's numbers, in bytes.
// CHECK-LABEL: tiled:
// PLAIN-DAG: k | C[i][j] -> C[i][j] | 24 | 3
// PLAIN-DAG: j | A[i][k] -> A[i][k] | 88 | 15
// PLAIN-DAG: i | B[k][j] -> B[k][j] | 232 | 60
// PLAIN-DAG: jj | A[i][k] -> A[i][k] | 376 | 180
// PLAIN-DAG: kk | C[i][j] -> C[i][j] | 1144 | 720
// PLAIN-DAG: ii | B[k][j] -> B[k][j] | 2664 | 2160
void tiled(double alpha, double beta, double A[9][15], double B[15][16], double C[9][16])
{
  for (int ii = 0; ii < 9; ii += 3)
    for (int kk = 0; kk < 15; kk += 5)
      for (int jj = 0; jj < 16; jj += 4)
        for (int i = ii; i < ii + 3; i++)
          for (int j = jj; j < jj + 4; j++)
            for (int k = kk; k < kk + 5; k++)
              C[i][j] = beta * C[i][j] + alpha * A[i][k] * B[k][j];
}

// An assignment of a ?: is one statement, though Polly makes two of it. Sizes come in declared order.
// CHECK-LABEL: clamp: footprint 8*m*n + 8*n
// PLAIN: i | low[j] -> low[j] | 16*n | 4*n
void clamp(int m, int n, double a[m][n], double *low)
{
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = a[i][j] < low[j] ? low[j] * 2 : a[i][j] * 3;
}

// The statement after the last loop belongs to the region.
// CHECK-LABEL: corner: footprint 8*n + 8
void corner(int n, double *a, double *last)
{
  for (int i = 0; i < n; i++)
    a[i] = i;
  last[0] = 1;
}

double sqrt(double);

// CHECK: skipped: it calls sqrt, which may set errno | compile with -fno-math-errno
void roots(int n, double *a)
{
  for (int i = 0; i < n; i++)
    a[i] = sqrt(a[i]);
}

// CHECK: skipped: a subscript {{(of b )?}}depends on data
void gather(int n, double *a, double *b, int *p)
{
  for (int i = 0; i < n; i++)
    a[i] = b[p[i]];
}
