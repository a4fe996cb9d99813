// The rows bound "m" only where "n" is positive. A guard that asked for more than they hold would
// never pass, and the compiler would drop the new code.
// RUN: clang --target=x86_64-linux-gnu -march=skylake-avx512 -O3 -S -emit-llvm %s -o - \
// RUN:   -fplugin=%plugin -fplugin-arg-footprint-machine=skylake-server | FileCheck %s
// CHECK: fma.v{{[0-9]+}}f64

void transform(int count, int m, int n, double A[restrict][40][60], double B[restrict][60],
               double *restrict row)
{
  for (int r = 0; r < count; r++)
    for (int q = 0; q < m; q++) {
      for (int p = 0; p < n; p++) {
        row[p] = 0;
        for (int s = 0; s < n; s++)
          row[p] += A[r][q][s] * B[s][p];
      }
      for (int p = 0; p < n; p++)
        A[r][q][p] = row[p];
    }
}
