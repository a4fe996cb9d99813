// LLVM may resolve a call through a pointer, and inline the kernel where it has FMA. So it waits.
// RUN: clang -O2 --target=x86_64-linux-gnu -S %s -o - -fplugin=%plugin \
// RUN:   -fplugin-arg-footprint-machine=zen3 | FileCheck %s
// CHECK-LABEL: by_table:
// CHECK: vfmadd
// CHECK: .size by_table

static void scale(int n, float *out, const float *in)
{
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++)
      out[r * n + c] += in[r * n + c] * 0.3f;
}

static const struct {
  void (*scale)(int, float *, const float *);
} kernels = {scale};

__attribute__((target("avx2,fma"))) void by_table(int n, float *out, const float *in)
{
  kernels.scale(n, out, in);
}
