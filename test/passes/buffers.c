// Buffers take no stack and no allocator. Their slots are all given back, and can be done without.
// DEFINE: %{cc} = clang -O2 -g -ffp-contract=off -fplugin=%plugin -Rpass=footprint \
// DEFINE:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=1M:16 -c %s
// DEFINE: %{link} = clang -O1 -ffp-contract=off -I %root/lib -pthread %S/Inputs/pool.c
// RUN: %{cc} -fno-builtin-malloc -Werror -Wframe-larger-than=1024 -o %t.o 2>&1 | FileCheck %s
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=' U '
// RUN: %{link} %t.o -o %t && %t

// Without an operating system, the stack holds a little.
// RUN: %{cc} -ffreestanding -Werror -Wframe-larger-than=2600 -o %t.free.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE
// RUN: %{cc} --target=thumbv7em-none-eabihf -o %t.arm.o 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: llvm-nm %t.free.o %t.arm.o | not grep -e alloc -e __footprint

// CHECK: remark: {{.*}}into a dense buffer
// CHECK-NOT: error
// SYMBOLS: V __footprint_buffers
// NONE: remark:
void product(int n, double A[n][n], double B[n][n], double C[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[j][k];
}
