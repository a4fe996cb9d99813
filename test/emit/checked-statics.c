// An overlap check takes addresses, and so changes what a compiler knows of static arrays.
// RUN: footprint optimize %s --machine zen3 --regroup off --pad off -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in gcc clang; do $cc -O2 -march=native %s -o %t.old && %t.old > %t.expected && \
// RUN:   $cc -O2 -march=native -Wall -Wno-comment -Werror %t.c -o %t.new && \
// RUN:   %t.new | cmp - %t.expected || exit 1; done
// clang-format off
#include <stdio.h>

enum { STRIDE = 400 };
enum { WIDTH = 399 };
#define KERNEL __attribute__((noinline)) void
#define COLUMNS for (int c = 0; c < WIDTH; c++) for (int r = 0; r < WIDTH; r++)
#define AT (r * STRIDE + c)
static float folded[] = {0.1f, 0.7f, 0.3f}, weights[] = {0.1f, 0.7f}, scratch[STRIDE * STRIDE];
static const float fixed[] = {0.1f, 0.7f};

// CHECK: :[[@LINE+1]]:{{.*}}would hide the values of 'folded'
KERNEL by_folded(float *out, const float *in) { COLUMNS out[AT] = in[AT] + folded[2]; }
// CHECK: :[[@LINE+1]]:{{.*}}rewritten
KERNEL by_weights(float *out, const float *in) { COLUMNS out[AT] = in[AT] * weights[1]; }
// CHECK: :[[@LINE+1]]:{{.*}}rewritten
KERNEL by_fixed(float *out, const float *in) { COLUMNS out[AT] = in[AT] + fixed[1]; }
KERNEL by_scratch(float *out, const float *in) { COLUMNS { scratch[AT] = in[AT] * 0.3f; out[AT] += scratch[AT]; } }

int main(void)
{
  static float data[2][STRIDE * STRIDE];
  void (*volatile kernels[])(float *, const float *) = {by_folded, by_weights, by_fixed, by_scratch};
  for (int each = 0; each < 4; each++) {
    for (int i = 0; i < 2 * STRIDE * STRIDE; i++)
      data[i % 2][i / 2] = (float)(i % 1013) / 997;
    kernels[each](data[0], data[1]);
    fwrite(data, sizeof data, 1, stdout);
    printf("%a\n", folded[0] * folded[1] - data[1][35]);
  }
}
