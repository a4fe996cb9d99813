// What is said about wavefronts and time tiles, and the loops that they get.
// DEFINE: %{cc} = clang --target=x86_64-linux-gnu -O3 -g -c %s -o %t.o -fplugin=%plugin \
// DEFINE:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=1M:16 \
// DEFINE:   -fplugin-arg-footprint-cache=L3=8M:16 -fno-caret-diagnostics
// RUN: %{cc} -Rpass=footprint -Rpass-missed=footprint -Rpass-analysis=footprint 2>&1 | FileCheck %s

#define FOR(i, low, high) for (int i = low; i < high; i++)

// CHECK: :[[@LINE+10]]:3: remark: skewed j by 2*i; unrolled and jammed i by 8: each iteration of j waits about 16 cycles for the one before, so 8 independent ones now run at once; predicted
// CHECK:      S0(c0 + 1, [[J:.*]]);
// CHECK-NEXT: S0(c0 + 2, [[J]] - 2);
// CHECK-NEXT: S0(c0 + 3, [[J]] - 4);
// CHECK-NEXT: S0(c0 + 4, [[J]] - 6);
// CHECK-COUNT-3: S0(
// CHECK-NEXT: S0(c0 + 8, [[J]] - 14);
// CHECK-NEXT: }
void leaning(int n, double A[n][n])
{
  FOR(i, 1, n) FOR(j, 1, n - 1) A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 3;
}

// Rows that do not meet need no skew.
void filter(int n, double A[n][n], double B[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: unrolled and jammed i by {{[468]}}
  FOR(i, 0, n) FOR(j, 1, n) A[i][j] = B[i][j] / (A[i][j - 1] + 2);
}

// CHECK: :[[@LINE+10]]:3: remark: skewed i by 2*t, j by 2*t and shifted the sweeps against each other; tiled t, j, i by {{.*}} fits L2 (1 MiB), through {{[0-9]+}} steps of t; each sweep keeps its own innermost loop; predicted
// CHECK:      // vectorize
// CHECK-NEXT: for (int c5 =
// CHECK-NEXT: S0(c3, c4, c5);
// CHECK:      // vectorize
// CHECK-NEXT: for (int c5 =
// CHECK-NEXT: S1(c3, c4, c5);
void two_sweeps(int steps, int n, double A[n][n], double B[n][n])
{
  // Each sweep reaches one element further.
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) B[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1];
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) A[i][j] = B[i - 1][j] + B[i + 1][j] + B[i][j - 1] + B[i][j + 1];
  }
}

void wide_line(int steps, int n, double *A, double *B)
{
  // CHECK: :[[@LINE+1]]:3: remark: skewed i by 6*t and shifted the sweeps against each other; tiled t, i by {{.*}} fits L1
  FOR(t, 0, steps) {
    FOR(i, 3, n - 3) B[i] = A[i - 3] + A[i + 3];
    FOR(i, 3, n - 3) A[i] = B[i - 1] + B[i + 1];
  }
}

void fits_already(int steps, double A[40][40], double B[40][40])
{
  // CHECK: :[[@LINE+1]]:3: remark: left alone:
  FOR(t, 0, steps) {
    FOR(i, 1, 39) FOR(j, 0, 40) B[i][j] = A[i - 1][j] + A[i + 1][j];
    FOR(i, 1, 39) FOR(j, 0, 40) A[i][j] = B[i - 1][j] + B[i + 1][j];
  }
}

// The first row needs the last, so no skew is enough, and only the sweeps of one step share rows.
void periodic(int steps, int n, double A[n][n], double B[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: fused 2 loops along i
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 0, n) B[i][j] = A[i - 1][j] + A[i + 1][j];
    FOR(i, 1, n - 1) FOR(j, 0, n) A[i][j] = B[i][j] * 0.5;
    FOR(j, 0, n) A[0][j] = A[n - 2][j];
  }
}

// A row starts from the end of the one before.
void mirrored(int n, double A[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: left alone:
  FOR(i, 1, n) FOR(j, 1, n) A[i][j] = (A[i - 1][n - j] + A[i][j - 1]) / 3;
}

// There is a chain only if the two planes are one, and the compiler vectorises the other case.
void planes(int n, int to, int from, double A[][n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: left alone:
  FOR(i, 1, n) FOR(j, 1, n) A[to][i][j] = (A[from][i - 1][j] + A[from][i][j - 1]) / 3;
}

void one_addition(int steps, int n, double A[n][n], double B[n][n])
{
  // CHECK-NOT: waits about
  FOR(t, 0, steps) FOR(i, 0, n) FOR(j, 1, n) A[i][j] = A[i][j - 1] + B[i][j];
}
