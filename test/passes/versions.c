// A second version stays only if it is rewritten, even in a function where another is.
// RUN: clang -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | opt -load-pass-plugin %plugin -passes='footprint<cache=L1=2K:8>' -pass-remarks=footprint \
// RUN:     -S 2>&1 | FileCheck %s
// CHECK: remark: {{.*}}reordered
// CHECK-NOT: remark
// CHECK: fdiv
// CHECK-NOT: fdiv
void between(void);

void two(unsigned n, unsigned m, double *a, const double *b)
{
  for (unsigned j = 0; j < m; j++)
    for (unsigned i = 0; i < n; i++)
      a[i * m + j] += b[i * m + j];
  between();
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < m; j++)
      a[i * m + j] /= b[i * m + j];
}
