// New loops change which stores a compiler forwards to loads. The bits stay.
// RUN: footprint optimize %s --machine zen3 --cache L1=1K:4 --cache L2=8K:8 --fuse force -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in gcc clang; do $cc -O3 -march=native %s -lm -o %t.old && $cc -O3 -march=native %t.c -lm -o %t.new && \
// RUN:   %t.old > %t.expected && %t.new | diff %t.expected - || exit 1; done
// clang-format off
#include <math.h>
#include <stdio.h>
enum { N = 128 };
float f[N][N], g[N][N], h[N][N];
double d[N][N], e[N][N], w[N][N];
#define APART __attribute__((noinline))

APART void widened(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) d[r][c] = f[r][c];
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) h[r][c] = d[r][c] + g[r][c] * h[r][c];
}
APART void bias(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < N; c++) { double b = f[0][c]; for (int r = 0; r < N; r++) g[r][c] = b + g[r][c] * h[r][c]; }
}
APART void no_offset(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) d[r][c] = 0;
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) e[r][c] = w[r][c] * w[0][c] - d[r][c] + e[r][c];
}
APART void clamped(void) {
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) d[r][c] = -0.0;
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) { double t = d[r][c]; w[r][c] = fmin(t, 0); }
}
APART void rectified(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) f[r][c] = fmaxf(f[r][c], 0);
  for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) h[r][c] = fmaxf(h[r][c] + f[r][c], 0);
}
// Products and neutral operands that only the compiler sees. A stored one gets a barrier.
// RUN: sed -n '/^APART void counted/,$p' %t.c | not grep __STRICT_ANSI__
#define EACH for (int r = 0; r < N; r++) for (int c = 0; c < N; c++)
int count[N][N];
APART void energy(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  EACH d[r][c] = fabs(e[r][c] * e[r][c]);
  EACH d[r][c] += w[r][c];
}
APART void unit_gain(void) {
  double gain = 1;
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  EACH e[r][c] = e[r][c] * d[r][c];
  EACH e[r][c] /= gain;
  EACH e[r][c] += d[r][c];
}
APART void mean(void) {
  double samples = 2;
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  EACH w[r][c] = (w[r][c] + d[r][c]) / samples;
  EACH w[r][c] += e[r][c] * d[r][c];
}
APART void counted(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  EACH { count[r][c] = 1; e[r][c] -= w[r][c]; }
  EACH e[r][c] = w[r][c] * d[r][c] / count[r][c] + e[r][c];
}
APART void negated(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten: fused
  EACH g[r][c] -= f[r][c] * h[r][c];
  EACH g[r][c] = -g[r][c];
}
// CHECK: GCC with FMA would round 3 of the nests otherwise

static void show(const void *array, size_t size) {
  unsigned hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)array)[i];
  printf("%x\n", hash);
}
int main(void) {
  for (int i = 0; i < N * N; i++) {
    f[i / N][i % N] = g[i % N][i / N] = e[i / N][i % N] = sin(i);
    h[i / N][i % N] = w[i % N][i / N] = cos(i);
  }
  widened(), bias(), no_offset(), clamped(), rectified();
  show(g, sizeof g), show(h, sizeof h), show(e, sizeof e), show(w, sizeof w);
  for (int i = 0; i < N * N; i++) w[i / N][i % N] = cos(i);
  energy(), unit_gain(), mean(), counted();
  show(d, sizeof d), show(e, sizeof e), show(w, sizeof w);
  EACH f[r][c] = 2, h[r][c] = c, g[r][c] = 2 * c;
  negated();
  show(g, sizeof g);
}
