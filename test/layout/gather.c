// A loop that gathers from a group is kept scalar where the target has gather instructions, unless
// a pragma is there already.
//
// RUN: footprint optimize %s --cache L1=32K:8 -o %t.c
// RUN: grep -v '^ *//' %t.c | FileCheck %s
// RUN: clang -fopenmp -Wall -Werror -fsyntax-only %t.c
// RUN: clang --target=x86_64 -march=x86-64-v3 -E %t.c | not grep "vectorize(disable)"
// RUN: clang --target=x86_64 -march=skylake -E %t.c | grep "vectorize(disable)"
// RUN: clang --target=x86_64 -march=x86-64-v3 -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -S -load-pass-plugin %plugin -passes='footprint-layout<cache=L1=32K:8>' | FileCheck %s --check-prefix=NONE
// NONE: @x_y.footprint
// NONE-NOT: !"llvm.loop.vectorize.width", i32 1
// RUN: clang --target=x86_64 -march=skylake -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -S -load-pass-plugin %plugin -passes='footprint-layout<cache=L1=32K:8>' | FileCheck %s --check-prefix=IR
// IR: @x_y.footprint = internal global [1000000 x { double, double }]
// IR: !"llvm.loop.vectorize.width", i32 1

#define N 1000000
static double x[N], y[N];

void gather(const int *p, double *out, int wanted)
{
  // CHECK:      if (wanted)
  // CHECK-NEXT: #if defined __clang__ && (defined __AVX512F__
  // CHECK-NEXT: __tune_corei7__
  // CHECK-NEXT: #pragma clang loop vectorize(disable)
  // CHECK-NEXT: #endif
  // CHECK-NEXT: for (int i = 0; i < N; i++)
  // CHECK-NEXT: out[i] = x_y[p[i]].x * x_y[p[i]].y;
  if (wanted) for (int i = 0; i < N; i++)
    out[i] = x[p[i]] * y[p[i]];
  // CHECK-NOT: vectorize
#pragma omp parallel for collapse(2)
  for (int half = 0; half < 2; half++)
    for (int i = 0; i < N / 2; i++)
      out[2 * i + half] += x[p[i]] - y[p[i]];
}
