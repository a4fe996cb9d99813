// What the plugin does on targets that it cannot run on here, and under strict arithmetic.
// DEFINE: %{cc} = clang -O2 -S -o %t.s %s -fplugin=%plugin -fplugin-arg-footprint-cache=L1=32K:8 \
// DEFINE:   -Rpass=footprint -Rpass-missed=footprint -fno-caret-diagnostics
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefix

// RUN: %{cc} --target=nvptx64-nvidia-cuda -march=sm_80 %{says} DEVICE
// RUN: %{cc} --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib %{says} DEVICE
// RUN: clang -x cl -cl-no-stdinc -O2 -S -o %t.s %s -fplugin=%plugin -Rpass-missed=footprint %{says} DEVICE
// DEVICE-COUNT-2: left alone: it is device code

// RUN: %{cc} --target=msp430 %{says} NARROW
// NARROW-COUNT-2: left alone: the target's addresses have fewer than 32 bits

// RUN: %{cc} --target=i686-linux-gnu -mno-sse %{says} X87
// X87-COUNT-2: left alone: the x87 rounds

// RUN: %{cc} --target=x86_64-linux-gnu -ffp-model=strict %{says} STRICT
// STRICT-COUNT-2: left alone: its arithmetic may trap

// RUN: %{cc} --target=aarch64-linux-gnu %{says} ORDERED
// ORDERED: innermost and vectorised
// ORDERED: left alone: how a sum of products is rounded

// RUN: %{cc} --target=aarch64-linux-gnu -ffp-contract=off %{says} BOTH
// RUN: %{cc} --target=i686-linux-gnu -msse2 %{says} BOTH
// BOTH-NOT: left alone
// BOTH: remark:
// BOTH-NOT: left alone

enum { N = 1000 };

void scale(int n, float to[restrict][N], float from[restrict][N])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i][j] += 0.3f * from[i][j];
}

void dots(int n, float C[restrict][N], float A[restrict][N], float B[restrict][N])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[j][k];
}
