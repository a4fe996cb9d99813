// On AArch64, Clang rounds a sum of products twice where it vectorises it, and else once.
//
// REQUIRES: aarch64
// DEFINE: %{clang} = clang --target=aarch64-linux-gnu -O2 -static
// DEFINE: %{same} = qemu-aarch64 %t.new > %t.out && grep '^hash' %t.out | diff %t.expected -
// RUN: %{clang} %s -o %t.old && qemu-aarch64 %t.old > %t.expected
// RUN: footprint optimize %s -o %t.c -- --target=aarch64-linux-gnu -O2 2>&1 | FileCheck %s --check-prefix TOLD
// TOLD-COUNT-6: left alone: how a sum of products is rounded on this target
// RUN: footprint optimize %s -o %t.c --machine zen3 -- --target=x86_64-linux-gnu 2>&1 | FileCheck %s --check-prefix SOURCE
// RUN: %{clang} %t.c -o %t.new && %{same}
// RUN: %{clang} %s -o %t.new -fplugin=%plugin -mllvm -polly-codegen-emit-rtc-print && %{same}
// RUN: FileCheck %s --check-prefix PLUGIN < %t.out
// SOURCE-COUNT-3: rewritten:

// Without contraction the new loops run: they are broken on purpose to show it.
// RUN: footprint optimize %s -o %t.c -- --target=aarch64-linux-gnu -O2 -ffp-contract=off
// RUN: %{clang} -ffp-contract=off %s -o %t.old && qemu-aarch64 %t.old > %t.expected
// RUN: %{clang} -ffp-contract=off %t.c -o %t.new && %{same}
// RUN: sed 's/^#pragma GCC diagnostic ignored "-Wpass-failed"/&\n__builtin_trap();/' %t.c > %t.trap.c
// RUN: %{clang} %t.trap.c -o %t.new && qemu-aarch64 %t.new > /dev/null
// RUN: %{clang} -ffp-contract=off %t.trap.c -o %t.new && not --crash qemu-aarch64 %t.new 2> /dev/null
int printf(const char *, ...);

enum { N = 131 };
float matrix[N * N * 3], vector[N * 11], result[N * 4];
#define KERNEL(name) __attribute__((noinline)) void name(int n, int step, float *restrict y, const float *a, const float *x)

// The original's inner loop is vectorised.
KERNEL(rows)
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      y[r] += a[r * n + c] * x[c];
}

// A new one might be.
KERNEL(columns)
{
  for (int c = 0; c < n; c++)
    for (int r = 0; r < n; r++)
      y[r] += a[r * n + c] * x[c];
}

// Only where the step is short.
// PLUGIN: F: stepped{{.*}}RTC: 0
// PLUGIN: F: stepped{{.*}}RTC: -1
KERNEL(stepped)
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      y[r] += a[r * n + c] * x[c * step];
}

// Neighbouring elements are loaded as vectors too.
KERNEL(pairs)
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      y[r] += a[2 * (r * n + c)] * x[2 * c];
}

// The sum passes through a local, or through a helper.
KERNEL(through_local)
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++) {
      float so_far = y[r];
      y[r] = so_far + a[r * n + c] * x[c];
    }
}

static inline float add_product(float sum, float u, float v) { return sum + u * v; }

KERNEL(helped)
{
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      y[r] = add_product(y[r], a[r * n + c], x[c]);
}

int main(void)
{
  void (*volatile kernels[])(int, int, float *, const float *, const float *) = {rows, columns, stepped, pairs,
                                                                                  through_local, helped};
  for (int i = 0; i < N * N * 3; i++)
    matrix[i] = vector[i % (N * 11)] = 1.0f / (1 + i % 89) - 0.03f;
  for (int which = 0; which < 12; which++) {
    kernels[which / 2](N, which % 2 ? 11 : 1, result, matrix, vector);
    for (int i = 0; i < N; i++)
      printf("hash %a\n", result[i]), result[i] = 0;
  }
}
