// RUN: clang --target=x86_64-linux-gnu -O3 -g -c %s -o %t.o -fplugin=%plugin -Rpass=footprint -Rpass-missed=footprint \
// RUN:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=1M:16 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=predicted{{.[0-9]}}

#define FOR(i, low, high) for (int i = low; i < high; i++)

// Interchange would be faster, but would read A[n - 1 - j][i - 1] before it is written.
void skewed(int n, double A[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: left alone: a dependence through A keeps loop i in place
  FOR(i, 1, n) FOR(j, 0, n - 1) A[j][i] = A[n - 1 - j][i - 1] * 0.5;
}

// Any other order would round differently.
void sum(int n, double *restrict total, double A[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: left alone: a dependence through total keeps loop i in place
  FOR(i, 0, n) FOR(j, 0, n) total[0] += A[j][i];
}

void small(double C[8][8], double A[8][8], double B[8][8])
{
  // CHECK-DAG: :[[@LINE+1]]:3: remark: left alone: it does too little work to gain
  FOR(i, 0, 8) FOR(j, 0, 8) FOR(k, 0, 8) C[i][j] += A[i][k] * B[k][j];
}

void already_good(int n, double A[n][n], double B[n][n])
{
  // CHECK-DAG: :[[@LINE+1]]:3: remark: left alone: no legal order is predicted to be clearly faster
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] += 2 * B[i][j];
}
