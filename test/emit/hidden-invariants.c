// GCC hoists and shares products by their values, whatever locals, counters and helpers spell them.
// RUN: footprint optimize %s --machine zen3 --fuse force --regroup off --pad off -o %t.c 2>&1 | FileCheck %s
// RUN: gcc -O3 -march=native %s -lm -o %t.before && %t.before > %t.expected
// RUN: gcc -O3 -march=native %t.c -lm -o %t.after && %t.after | cmp - %t.expected
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -Wstack-usage=512 2>&1 | grep ' 0 of [0-9]* nests'
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -DREDEFINED -fgnu89-inline 2>&1 | grep "may give 'step'"
// CHECK: GCC with FMA would round 12 of the nests otherwise
// CHECK: 13 of {{[0-9]+}} nests rewritten
// clang-format off
#include <math.h>
#include <stdio.h>

enum { N = 400 };
#define KERNEL(name) __attribute__((noinline)) void name(int n, float *restrict out, const float *restrict in, float *restrict more)
#define COLUMNS for (int c = 0; c < n; c++) for (int r = 0; r < n; r++)
#define AT (r * n + c)

static float scaled_sum(float x, float scale, float y) { return x * scale + y; }

KERNEL(local) { COLUMNS { float offset = more[c] - 0.5f; out[AT] = in[AT] + offset * offset; } }
KERNEL(coordinate) { COLUMNS { float x = c; out[AT] = in[AT] + x * 0.3f; } }
KERNEL(helper) { COLUMNS out[AT] = scaled_sum(more[c], 0.3f, in[AT]); }
KERNEL(magnitude) { COLUMNS out[AT] = fabsf(more[c] * more[c]) + in[AT]; }
KERNEL(comparison) { COLUMNS out[AT] = in[AT] * more[c] + (more[c] > 0.5f); }
KERNEL(element) { COLUMNS { more[AT] = in[c]; out[AT] += more[AT] * 0.3f; } }
KERNEL(negated)
{
  for (int i = 0; i < n * N; i++) more[i] = 0.3f * in[i];
  for (int i = 0; i < n * N; i++) out[i] += -0.3f * in[i];
}
KERNEL(scaled)
{
  for (int i = 0; i < n * N; i++) out[i] += 0.3f * more[i];
  for (int i = 0; i < n * N; i++) more[i] *= 0.3f;
}
KERNEL(invariant) { float a = in[1], b = in[2]; COLUMNS if (r > c) out[AT] = in[AT] + a * b; }
KERNEL(channels)
{
  for (int c = 0; c < n / 2; c++) for (int r = 0; r < n; r++) for (int k = 0; k < 2; k++)
    out[r * n + 2 * c + k] += in[2 * c + k] * more[2 * c + k];
}
// This one varies in both loops, and keeps its new ones.
KERNEL(varying) { COLUMNS { float own = in[AT] - 0.5f; out[AT] += own * 0.3f; } }

#ifdef REDEFINED
extern inline float step(float x) { return x; }
float step(float x) { static int calls; return x + calls++; }
KERNEL(stepped) { COLUMNS out[AT] = step(in[AT]); }
#endif

int main(void)
{
  static float data[3][N * N];
  void (*volatile kernels[])(int, float *, const float *, float *) = {
      local, coordinate, helper, magnitude, comparison, element, negated, scaled, invariant,
      channels, varying};
  volatile int n = N;
  for (int each = 0; each < 11; each++) {
    for (int i = 0; i < 3 * N * N; i++)
      data[i % 3][i / 3] = (float)(i % 1013) / 997;
    kernels[each](n, data[0], data[1], data[2]);
    fwrite(data, sizeof data, 1, stdout);
  }
}
