// GCC finds products and running sums that the text does not show, and uses that are dead.
// RUN: footprint optimize %s --machine zen3 --regroup off --pad off -o %t.c 2>&1 | FileCheck %s
// RUN: gcc -O3 -march=native %s -lm -o %t.before && %t.before > %t.expected
// RUN: gcc -O3 -march=native %t.c -lm -o %t.after && %t.after | cmp - %t.expected
// RUN: clang -O2 -march=native -ffp-contract=fast %s -lm -o %t.before && %t.before > %t.expected
// RUN: clang -O2 -march=native -ffp-contract=fast -fpass-plugin=%plugin %s -lm -o %t.after
// RUN: %t.after | cmp - %t.expected
// CHECK: GCC with FMA would round 22 of the nests otherwise
// CHECK: 25 of {{[0-9]+}} nests rewritten
// clang-format off
#include <math.h>
#include <stdio.h>

enum { N = 400 };
#define KERNEL(name) __attribute__((noinline)) void name(int n, float *restrict out, const float *restrict in, float *restrict more)
#define COLUMNS for (int c = 0; c < n; c++) for (int r = 1; r < n; r++)
#define AT (r * n + c)
#define ABOVE ((r - 1) * n + c)

static float twice(float x) { return x + x; }
static int traces;

KERNEL(two_arrays) { COLUMNS { out[AT] = more[ABOVE] + in[AT] * 0.1f; more[AT] = out[AT]; } }
KERNEL(undamped) { float decay = 1; COLUMNS out[AT] = decay * out[ABOVE] + in[AT] * more[AT]; }
KERNEL(root) { COLUMNS out[AT] = in[AT] * more[AT] + sqrtf(in[c] + 2); }
KERNEL(first_row) { COLUMNS { more[AT] = in[AT]; out[AT] += more[c] * 0.3f; } }
KERNEL(sheared) { const int shear = 0; COLUMNS out[AT] += (c + shear * r) * 0.3f; }
KERNEL(muted) { int gain = 0; COLUMNS out[AT] += (in[c] + gain * (int)in[AT]) * 0.3f; }
KERNEL(doubled) { COLUMNS out[AT] = (in[c] + in[c]) + in[AT] * more[AT]; }
KERNEL(copied) { COLUMNS { float x = in[c]; out[AT] = (x + in[c]) + in[AT] * more[AT]; } }
KERNEL(halved) { float samples = 2; COLUMNS out[AT] = in[c] / samples + in[AT] * more[AT]; }
KERNEL(unit_mass) { float mass = 1; COLUMNS out[AT] += in[c] * in[c] / mass; }
KERNEL(magnitude) { COLUMNS { float square = in[c] * in[c]; out[AT] += fabsf(square); } }
KERNEL(sign) { COLUMNS out[AT] += copysignf(in[c] * in[c], 1); }
KERNEL(helper) { COLUMNS out[AT] = twice(in[c]) + in[AT] * more[AT]; }
KERNEL(traced) { COLUMNS { float t = in[AT] * 0.3f; out[AT] += t; if (traces) more[AT] = t; } }
KERNEL(unused) { COLUMNS { float t = in[AT] * 0.3f, square = t * t; out[AT] += t; (void)square; } }
KERNEL(cancelled) { COLUMNS { int start = in[AT] * 9, end = start + c; out[AT] += (end - start) * 0.3f; } }
KERNEL(last_product)
{
  for (int c = 0; c < n; c++) {
    for (int r = 0; r < n; r++) { more[c] = in[AT] * 0.3f; out[AT] = in[AT]; }
    more[c] += in[c];
  }
}
KERNEL(known_length)
{
  for (int c = 0; c < 399; c++) for (int r = 0; r < 399; r++)
    out[r * N + c] = in[r * N + c] * 0.3f + more[c] * in[r];
}
KERNEL(across_copy)
{
  float elapsed = in[7] * more[9];
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) out[r * N + c] = in[r * N + c];
  more[0] = elapsed - more[1];
}
KERNEL(real_part) { COLUMNS out[AT] += __real__(in[c] * 0.3f); }
KERNEL(complex_value) { COLUMNS out[AT] += (float _Complex)(in[c] * 0.3f); }
KERNEL(pairs)
{
  for (int c = 0; c < n / 2; c++) for (int r = 0; r < n; r++) {
    out[AT + c] = in[AT + c] * 0.3f - more[AT + c];
    out[AT + c + 1] = in[AT + c + 1] * 0.7f + more[AT + c + 1];
  }
}

// These keep their new loops.
KERNEL(stencil) { COLUMNS out[AT] = in[AT] + in[ABOVE] + 0.3f * more[AT]; }
KERNEL(leapfrog) { COLUMNS { more[AT] += in[AT] * 0.1f; out[AT] += more[AT] * 0.3f; } }
KERNEL(quotient) { COLUMNS out[AT] += in[c] / (more[AT] + 1); }

int main(void)
{
  static float data[3][N * N];
  void (*volatile kernels[])(int, float *, const float *, float *) = {
      two_arrays, undamped, root, first_row, sheared, muted, doubled, copied, halved, unit_mass,
      magnitude, sign, helper, traced, unused, cancelled, last_product, known_length,
      across_copy, real_part, complex_value, pairs,
      stencil, leapfrog, quotient};
  volatile int n = N;
  for (unsigned each = 0; each < sizeof kernels / sizeof *kernels; each++) {
    for (int i = 0; i < 3 * N * N; i++)
      data[i % 3][i / 3] = (float)(i % 1013) / 997;
    kernels[each](n, data[0], data[1], data[2]);
    fwrite(data, sizeof data, 1, stdout);
  }
}
