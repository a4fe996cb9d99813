// Compilers peel and unswitch the original loops, which makes constants of iterators and choices.
// DEFINE: %{optimize} = footprint optimize %s --machine zen3 --regroup off --pad off -o %t.c
// DEFINE: %{cc} =
// DEFINE: %{same} = %{cc} %s -lm -o %t.before && %t.before > %t.expected && \
// DEFINE:   %{cc} %t.c -lm -o %t.after && %t.after | cmp - %t.expected
// RUN: %{optimize} 2>&1 | FileCheck %s
// REDEFINE: %{cc} = clang -O3 -march=native
// RUN: %{same}
// REDEFINE: %{cc} = gcc -O2
// RUN: %{same}
// RUN: clang -O3 -march=native %s -lm -o %t.before && %t.before > %t.expected
// RUN: clang -O3 -march=native -fpass-plugin=%plugin %s -lm -o %t.after
// RUN: %t.after | cmp - %t.expected
// CHECK-COUNT-16: left alone: how {{.*}} unrolls or peels
// CHECK: 4 of {{[0-9]+}} nests rewritten
// clang-format off
#include <math.h>
#include <stdio.h>

enum { N = 400 };
#define KERNEL(name) __attribute__((noinline)) void name(int n, float *restrict out, const float *restrict in, float *restrict more)
#define COLUMNS for (int c = 0; c < n; c++) for (int r = 0; r < n; r++)
#define AT (r * n + c)

static float either(float test, float a, float b) { return test > 0.5f ? a : b; }
static float blend(float test, float x, float y) { return (test > 0.5f ? 0.7f : x) * 0.3f + y; }

KERNEL(first_row) { COLUMNS { if (r > 0) more[AT] = in[AT]; out[AT] = in[AT] + (r + 0.7f) * 0.3f; } }
KERNEL(last_row) { COLUMNS out[AT] = (r == n - 1 ? in[AT] : more[AT]) + (r + 0.7f) * 0.3f; }
KERNEL(parity) { COLUMNS out[AT] = in[AT] + ((r & 1) + 0.7f) * 0.3f; }
KERNEL(wrapped)
{
  for (int c = 0; c < n; c++) {
    float weight = in[c];
    for (int r = 0; r < n; r++) { out[AT] = weight + (r + 0.7f) * 0.3f; weight = in[0]; }
  }
}
KERNEL(edge) { COLUMNS out[AT] = (r < 4 ? in[AT] : more[AT]) * tanhf(r * 0.1f + 0.2f); }
KERNEL(root) { COLUMNS out[AT] = in[AT] + cbrt(r + 0.7); }
KERNEL(chosen) { COLUMNS out[AT] = in[AT] + (in[c] > 0.5f ? 0.7f : more[AT]) * 0.3f; }
KERNEL(shifted) { COLUMNS out[AT] = in[AT] + ((in[c] > 0.5f ? 0 : more[AT]) + 0.7f) * 0.3f; }
KERNEL(counted) { COLUMNS out[AT] = in[AT] + ((in[c] > 0.5f) + 0.7f) * 0.3f; }
KERNEL(assigned)
{
  COLUMNS { if (in[c] > 0.5f) more[AT] = 1; out[AT] = in[AT] + (more[AT] + 0.7f) * 0.3f; }
}
KERNEL(through_helper) { COLUMNS out[AT] = in[AT] + either(in[c], 0.7f, more[AT]) * 0.3f; }
KERNEL(in_helper) { COLUMNS out[AT] = blend(in[c], more[AT], in[AT]); }
KERNEL(argument) { COLUMNS out[AT] = cbrtf(in[c] > 0.5f ? 2 : more[AT]); }

KERNEL(remainder_of_vectors)
{
  for (int c = 0; c < 399; c++) for (int r = 0; r < 399; r++) out[r * N + c] = in[r * N + c] + r * 0.1f;
}
KERNEL(one_column) { COLUMNS if (c == 3) out[AT] = c * 0.7f + in[AT]; else out[AT] = in[AT]; }
KERNEL(last_value)
{
  for (int c = 0; c < n; c++) {
    float last = 0;
    for (int r = 0; r < n; r++) { last = r; out[AT] = in[AT]; }
    more[c] += last * 0.7f;
  }
}

// Here both versions see the constant in source, and the plugin must wait for it.
KERNEL(equal) { COLUMNS { int kind = in[c] * 9; if (kind == 3) out[AT] = kind * 0.7f + in[AT]; } }

// Nothing invites peeling here, and a zero or a one rounds alike either way.
KERNEL(ramp) { COLUMNS out[AT] = in[AT] + (r + 0.7f) * 0.3f; }
KERNEL(rectified) { COLUMNS out[AT] = in[AT] + (more[AT] > 0.5f ? more[AT] : 0) * 0.3f; }
KERNEL(masked) { COLUMNS out[AT] = in[AT] + (more[AT] > 0.5f) * 0.3f; }

int main(void)
{
  static float data[3][N * N];
  void (*volatile kernels[])(int, float *, const float *, float *) = {
      first_row, last_row, parity, wrapped, edge, root, chosen, shifted, counted, assigned,
      through_helper, in_helper, argument, remainder_of_vectors, one_column, last_value, equal,
      ramp, rectified, masked};
  volatile int n = N;
  for (unsigned each = 0; each < sizeof kernels / sizeof *kernels; each++) {
    for (int i = 0; i < 3 * N * N; i++)
      data[i % 3][i / 3] = (float)(i % 1013) / 997;
    kernels[each](n, data[0], data[1], data[2]);
    fwrite(data, sizeof data, 1, stdout);
  }
}
