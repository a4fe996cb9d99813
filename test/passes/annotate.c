// RUN: clang -g -S -emit-llvm %s -o %t.ll
// RUN: opt -load-pass-plugin %plugin -passes=footprint-annotate -S < %t.ll > %t.once.ll
// RUN: FileCheck %s < %t.once.ll

// A second run changes nothing, and the first changes only metadata.
// RUN: opt -load-pass-plugin %plugin -passes=footprint-annotate -S < %t.once.ll | diff - %t.once.ll
// RUN: opt -S -strip-debug < %t.ll | grep -v '^!' | sed 's/, !llvm.loop.*//' > %t.before
// RUN: opt -S -strip-debug < %t.once.ll | grep -v '^!' | sed 's/, !llvm.loop.*//' | diff - %t.before

// CHECK-DAG: ![[KEPT:[0-9]+]] = !{!"llvm.loop.mustprogress"}
// CHECK-DAG: ![[BYTES:[0-9]+]] = !{!"footprint.working_set_bytes", !"16*n + 8"}
// CHECK-DAG: ![[COUNT:[0-9]+]] = !{!"footprint.references_per_iteration", !"3*n"}
// CHECK-DAG: ![[REUSES:[0-9]+]] = !{!"footprint.reuses", !"A[i][k] -> A[i][k]"}
// CHECK-DAG: ![[FAR:[0-9]+]] = !{!"footprint.reuse_distance_bytes", !"16*n{{[^"]*}}"}
// CHECK-DAG: ![[LINES:[0-9]+]] = !{!"footprint.reuse_distance_lines", !"{{9\*n/8|17\*n/16}}{{[^"]*}}"}
// CHECK-DAG: ![[SPAN:[0-9]+]] = !{!"footprint.reuse_iterations", !"1"}
// CHECK-DAG: = distinct !{{.*}}, ![[KEPT]], ![[BYTES]], ![[COUNT]], ![[REUSES]], ![[FAR]], ![[LINES]], ![[SPAN]]}
void product(int n, double A[n][n], double B[n][n], double C[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
