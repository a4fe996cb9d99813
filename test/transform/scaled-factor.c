// The copies in a register tile share a factor times an invariant, which changes the best tile.
// RUN: footprint optimize %s --machine skylake-server -o %t.c -- -O3 -march=skylake-avx512 2>&1 | FileCheck %s
// RUN: clang -O3 --target=x86_64-linux-gnu -march=skylake-avx512 -mprefer-vector-width=512 -c %s -o %t.o -g \
// RUN:   -fplugin=%plugin -fplugin-arg-footprint-machine=skylake-server -Rpass=footprint 2>&1 | FileCheck %s
// CHECK: unrolled and jammed {{k, i by [0-9], [468]|i, k by [468], [0-9]|i by [468]}}; j is innermost

void update(int n, double alpha, double c[restrict n][n], const double a[restrict n][n],
            const double b[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j <= i; j++)
        c[i][j] += a[j][k] * alpha * b[i][k] + b[j][k] * alpha * a[i][k];
}
