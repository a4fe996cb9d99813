// The rows of a register tile share their loads, also where the inner loop starts at an iterator.
// RUN: clang --target=x86_64 -O2 -march=skylake-avx512 -fno-vectorize -fno-slp-vectorize -S -emit-llvm %s -o - \
// RUN:   -fplugin=%plugin -fplugin-arg-footprint-machine=skylake-server > %t.ll
// RUN: awk 'BEGIN { RS = "" } { products = gsub(/@llvm.fm/, "&"); loads = gsub(/= load double/, "&") } \
// RUN:   products > most { most = products; its = loads } END { exit !(most >= 8 && its <= most / 2) }' %t.ll
enum { M = 1200, N = 1400 };

void gram(double c[restrict M][M], double a[restrict N][M])
{
  for (int i = 0; i < M - 1; i++)
    for (int j = i + 1; j < M; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[k][i] * a[k][j];
}
