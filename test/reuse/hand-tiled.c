// The Bao-Ding table, from hand-tiled source with symbolic tile sizes.
// RUN: footprint analyze --cache L1=32K:8 %s | FileCheck %s

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// CHECK-LABEL: region in six_loops
// CHECK:      k  C[i][j] -> C[i][j] 24                          3{{$}}
// CHECK-NEXT: j  A[i][k] -> A[i][k] 16*Bk + 8                   3*Bk{{$}}
// CHECK-NEXT: i  B[k][j] -> B[k][j] 8*Bj*Bk + 8*Bj + 8*Bk       3*Bj*Bk{{$}}
// CHECK-NEXT: jj A[i][k] -> A[i][k] 8*Bi*Bj + 8*Bi*Bk + 8*Bj*Bk 3*Bi*Bj*Bk{{$}}
// CHECK-NEXT: kk C[i][j] -> C[i][j] 8*J*Bi + 8*J*Bk + 8*Bi*Bk   3*J*Bi*Bk{{$}}
// CHECK-NEXT: ii B[k][j] -> B[k][j] 8*J*K + 8*J*Bi + 8*K*Bi     3*J*K*Bi{{$}}
// CHECK-EMPTY:
void six_loops(int I, int J, int K, int Bi, int Bj, int Bk, double alpha, double beta,
               double C[I][J], double A[I][K], double B[K][J])
{
  for (int ii = 0; ii < I; ii += Bi)
    for (int kk = 0; kk < K; kk += Bk)
      for (int jj = 0; jj < J; jj += Bj)
        for (int i = ii; i < MIN(ii + Bi, I); i++)
          for (int j = jj; j < MIN(jj + Bj, J); j++)
            for (int k = kk; k < MIN(kk + Bk, K); k++)
              C[i][j] = beta * C[i][j] + alpha * A[i][k] * B[k][j];
}

// The table's entries in elements are 3, 11, 29, 47, 143 and 333. The exact distances differ.
// RUN: footprint analyze --cache L1=32K:8 %s --function six_loops --pairs --param Bi=3 \
// RUN:   --param Bj=4 --param Bk=5 --param I=9 --param J=16 --param K=15 \
// RUN:   | FileCheck %s --check-prefix=EXACT
// EXACT:      j  A[i][k] -> A[i][k] 16*Bk + 8
// EXACT:      j  A[i][k] {{.*}} fits L1
// EXACT:      carried by kk
// EXACT-DAG:    {{ }}178 if
// EXACT-DAG:    {{ }}143 if
// EXACT:      carried by k{{$}}
// EXACT-NEXT:   pairs
// EXACT-NEXT:   distance 1{{$}}
// EXACT:      carried by jj
// EXACT-DAG:    {{ }}65 if i == ii + 1
// EXACT-DAG:    k - kk + 45 if i == ii{{$}}
// EXACT:      carried by j{{$}}
// EXACT-NEXT:   pairs
// EXACT-NEXT:   distance 12{{$}}
// EXACT:      carried by ii
// EXACT:        {{ }}396 if
// EXACT:      carried by i{{$}}
// EXACT-DAG:    {{ }}35 if
// EXACT-DAG:    kk - k + 34 if j == jj + 3

// CHECK-LABEL: region in five_loops
// CHECK:      footprint (bytes) 24*N^2{{$}}
// CHECK:      k  C[i][j] -> C[i][j] 24                        3
// CHECK-NEXT: j  A[i][k] -> A[i][k] 16*Bk + 8                 3*Bk{{$}}
// CHECK-NEXT: i  B[k][j] -> B[k][j] 8*Bj*Bk + 8*Bj + 8*Bk     3*Bj*Bk{{$}}
// CHECK-NEXT: kk C[i][j] -> C[i][j] 8*N*Bj + 8*N*Bk + 8*Bj*Bk 3*N*Bj*Bk{{$}}
// CHECK-NEXT: jj A[i][k] -> A[i][k] 8*N^2 + 16*N*Bj           3*N^2*Bj{{$}}
void five_loops(int N, int Bj, int Bk, double alpha, double beta, double C[N][N], double A[N][N],
                double B[N][N])
{
  for (int jj = 0; jj < N; jj += Bj)
    for (int kk = 0; kk < N; kk += Bk)
      for (int i = 0; i < N; i++)
        for (int j = jj; j < jj + Bj; j++)
          for (int k = kk; k < kk + Bk; k++)
            C[i][j] = beta * C[i][j] + alpha * A[i][k] * B[k][j];
}

// Numbers do not take the size to be whole tiles: 12 instances run here, not 10.
// RUN: footprint analyze --cache L1=32K:8 %s --function ragged --param n=10 --param T=4 \
// RUN:   | FileCheck %s --check-prefix=RAGGED
// RAGGED: accesses n 12
void ragged(int n, int T, double *a)
{
  for (int ii = 0; ii < n; ii += T)
    for (int i = ii; i < ii + T; i++)
      a[i] = 0;
}

// A copy with no loop over i repeats once for each tile of i.
// CHECK-LABEL: region in packed
// CHECK: accesses 4*N*T^2*ceil(N/T)^2 + 2*T^2*ceil(N/T)^3
// CHECK: kk P[k][j] -> P[k][j] 16*N*T + 16*T^2 3*T^3*ceil(N/T){{$}}
// CHECK-NEXT: + 2*T^2*ceil(N/T){{$}}
void packed(int N, int T, double C[N][N], double A[N][N], double B[N][N], double P[T][T])
{
  for (int ii = 0; ii < N; ii += T)
    for (int kk = 0; kk < N; kk += T)
      for (int jj = 0; jj < N; jj += T) {
        for (int k = 0; k < T; k++)
          for (int j = 0; j < T; j++)
            P[k][j] = B[kk + k][jj + j];
        for (int i = ii; i < ii + T; i++)
          for (int k = 0; k < T; k++)
            for (int j = 0; j < T; j++)
              C[i][jj + j] += A[i][kk + k] * P[k][j];
      }
}

// CHECK-LABEL: region in triangle
// CHECK: accesses 2*n^2 + 2*n
// CHECK: ii x[j] -> x[j] 4*T^2 + 8*T*ii + 20*T + 8*ii 3*T^2/2 + 3*T*ii + 3*T/2
void triangle(int n, int T, double A[n][n], double *x, double *y)
{
  for (int ii = 0; ii < n; ii += T)
    for (int jj = 0; jj <= ii; jj += T)
      for (int i = ii; i < MIN(ii + T, n); i++)
        for (int j = jj; j < MIN(jj + T, i + 1); j++)
          y[i] += A[i][j] * x[j];
}

// CHECK-LABEL: region in downwards
// CHECK: accesses 4*n^2
// CHECK: jj y[i] -> y[i] 8*n*T + 8*n + 8*T 3*n*T
void downwards(int n, int T, double A[n][n], double *x, double *y)
{
  for (int jj = n - 1; jj >= 0; jj -= T)
    for (int i = 0; i < n; i++)
      for (int j = jj; j > jj - T; j--)
        y[i] += A[i][j] * x[j];
}

// Which columns these tiles reach depends on whether T is even, so no formula is claimed.
// CHECK-LABEL: region in strided
// CHECK: footprint (bytes) ?
void strided(int n, int T, double A[n][n], double *x, double *y)
{
  for (int jj = 0; jj < n; jj += T)
    for (int i = 0; i < n; i++)
      for (int j = jj; j < jj + T; j += 2)
        y[i] += A[i][j] * x[j];
}
