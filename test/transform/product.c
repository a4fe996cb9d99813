// RUN: clang --target=x86_64-linux-gnu -O3 -g -c %s -o %t.o -fplugin=%plugin -Rpass=footprint -Rpass-analysis=footprint \
// RUN:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=1M:16 \
// RUN:   -fno-caret-diagnostics 2> %t.large
// RUN: FileCheck %s < %t.large

// Other caches, other tiles.
// RUN: clang --target=x86_64-linux-gnu -O3 -g -S -emit-llvm %s -o %t.ll -fplugin=%plugin -Rpass='footprint|loop-vectorize' \
// RUN:   -fplugin-arg-footprint-cache=L1=4K:8 -fplugin-arg-footprint-cache=L2=64K:8 \
// RUN:   -fno-caret-diagnostics -fno-discard-value-names 2> %t.small
// RUN: FileCheck %s --check-prefix=SMALL < %t.small
// SMALL: one tile touches {{.*}} = {{[0-9]+}} bytes, which fits L2 (64 KiB)
// SMALL: vectorized loop

// A run-time check between rows of C would fail, and leave the loop scalar.
// RUN: not grep vector.memcheck %t.ll

void product(int n, double C[restrict n][n], double A[restrict n][n], double B[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[j][k];
    }
}

// CHECK: remark: distributed i into 2 loops; tiled {{[ik], [ik]}}, j by
// CHECK-SAME: one tile touches 8*Bi*Bj + 8*Bi*Bk + 8*Bj*Bk = {{[0-9]+}} bytes, which fits L2 (1 MiB)
// CHECK-SAME: copied each tile of B[j][k] into a dense buffer; unrolled and jammed
// CHECK-SAME: j is innermost and vectorised because it carries no dependence and has unit stride

// CHECK: remark: the new loops:
// CHECK:      S0(c0, c1);
// CHECK:      for (int c0 = 0; c0 < n; c0 += {{[0-9]+}})
// CHECK-NEXT:   for (int c1 = 0; c1 < n; c1 += {{[0-9]+}}) {
// CHECK:          Copy0(
// A full register tile has a loop of its own.
// CHECK:          // vectorize
// CHECK-NEXT:     for (int [[J:c[0-9]]] = c1; [[J]] <= min(n - 1, c1 + {{[0-9]+}}); [[J]] += 1) {
// CHECK-NEXT:       S1([[I:c[0-9]]], [[J]], [[K:c[0-9]]]);
// CHECK-NEXT:       S1([[I]], [[J]], [[K]] + 1);
// CHECK:          // vectorize
