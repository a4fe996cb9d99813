// fmax and fmin give the zeros that they did, with either compiler.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in gcc clang; do $cc -O2 -march=native %s -lm -o %t.old && $cc -O2 -march=native %t.c -lm -o %t.new && \
// RUN:   %t.old > %t.expected && %t.new | diff %t.expected - || exit 1; done
// RUN: gcc -E %t.c | grep -c 'int use_new_loops' | grep -x 1
// RUN: gcc -E -fno-signed-zeros %t.c | grep -c 'int use_new_loops' | grep -x 2
// RUN: clang -E %t.c | grep -c 'int use_new_loops' | grep -x 2
// RUN: footprint optimize %s --machine zen3 -- -fno-signed-zeros | gcc -E - | grep -c 'int use_new_loops' | grep -x 4
// clang-format off
#include <math.h>
#include <stdio.h>
enum { N = 512 };
double x[N][N], y[N][N], z[N][N], peak[N];
static double larger(double a, double b) { return fmax(a, b); }

void pairs(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) z[r][c] = larger(z[r][c], fmin(x[r][c], y[r][c]));
}
void rectify(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) y[r][c] = fmax(0, y[r][c]);
}
void running(void) {
  // CHECK: :[[#@LINE+1]]:3: left alone: new loops could change the sign of a zero
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) peak[c] = fmax(peak[c], x[r][c]);
}
void cleared(void) {
  // CHECK: :[[#@LINE+1]]:3: left alone: new loops could change the sign of a zero
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) { x[r][c] = 0; for (int k = 0; k < 1; k++) z[r][c] = fmin(x[r][c], y[r][c]); }
}
// CHECK: GCC could give a zero from fmax or fmin another sign in 1 of the nests

int main(void) {
  static const double values[] = {0.0, -0.0, -1};
  unsigned seed = 1, hash = 0;
  for (int i = 0; i < 3 * N * N; i++) (i % 3 ? i % 3 > 1 ? x : y : z)[i / 3 / N][i / 3 % N] = values[((seed = seed * 69069 + 1) >> 16) % 3];
  pairs(), rectify(), running();
  for (int i = 0; i < N * N; i++)
    hash = hash * 31 + !signbit(y[i / N][i % N]) + 2 * !signbit(z[i / N][i % N]) + 4 * !signbit(peak[i % N]);
  printf("%x\n", hash);
}
