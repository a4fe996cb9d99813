// Only the limits of its sizes' types keep one of the new stores here from ever running.
// RUN: clang -O2 -S -emit-llvm %s -o %t.ll -fplugin=%plugin -fplugin-arg-footprint-cache=L1=2K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=16K:8 -Rpass=footprint 2>&1 | FileCheck %s
// CHECK: remark: {{.*}}predicted

void report(int);

void kernel(int n, int m, double A[n + m + 1][n + m + 1], double B[n + m + 1][n + 1][n + m + 1], double C[n + m + 1], double D[n + 1][n + m + 1])
{
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < i + 1; k++) {
        B[i][j][k] = 0.5 * C[k] + 0.2 * B[i][j][k] + 0.2 * D[k][j] * C[j] + 0.1;
      }
      for (int k = 0; k < m; k++) {
        B[i][j][k] = 0.5 * (i < j + 1 ? B[i][j][k] : D[j][k]) + 0.2 * B[i][j][k] + 0.2 * (i != j ? A[k][j] : A[i][j]) + 0.1;
        if (j >= 0)
          B[k][j][i] += C[j] * D[i][k];
        else
          B[k][j][i] = 0.5 * A[j][k] + 0.2 * D[j][k] + 0.2 * A[i][k] + 0.1;
      }
    }
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++) {
        A[k][i] = 0.5 * (i != 1 ? D[j][k] : B[i][j][k]) + 0.2 * B[i][j][k] + 0.2 * (j <= k + 1 ? B[i][j][k] : C[j]) + 0.1;
        if (i < 0)
          B[k][j][i] -= C[k];
      }
    }
    A[0][i] -= C[i];
    report(i);
  }
}
