// What a compiler knows of a value, in the loops and after them, does not change its bits.
// RUN: footprint optimize %s --machine zen3 --cache L1=1K:4 --cache L2=8K:8 --fuse force -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in "gcc -O2" "gcc -O3 -march=native" "clang -O2"; do $cc %s -lm -o %t.old && \
// RUN:   $cc -Wall -Wextra -Wno-comment -Werror %t.c -lm -o %t.new && %t.old > %t.expected && \
// RUN:   %t.new | diff %t.expected - || exit 1; done
// clang-format off
#include <math.h>
#include <stdio.h>
enum { N = 128 };
double in[N][N], level[N][N], out[N][N];
#define APART __attribute__((noinline))
#define EACH for (int r = 0; r < N; r++) for (int c = 0; c < N; c++)

APART void two_levels(void) {
  // CHECK: :[[#@LINE+1]]:3: not fused {{.*}} how 'cbrt' rounds a constant
  EACH level[r][c] = in[r][c] > 0 ? 3 : 2;
  EACH out[r][c] = cbrt(level[r][c]);
}
APART void floored(void) {
  // CHECK: :[[#@LINE+1]]:3: not fused {{.*}} how 'cbrt' rounds a constant
  EACH { if (in[r][c] < 0) level[r][c] = 2; else level[r][c] = in[r][c]; }
  EACH out[r][c] = cbrt(level[r][c]);
}
APART double last_product(double x, double y) {
  double scaled = 0;
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < N; c++) for (int r = 0; r < N; r++) { scaled = x * 0.1; out[r][c] = in[r][c]; }
  return scaled - y;
}
void transposed(int n) {
  // CHECK: predicted misses at n = 128 (a guess), N = 128:
  for (int c = 0; c < n; c++) for (int r = 0; r < n; r++) out[r][c] = in[r][c];
}
// CHECK: GCC with FMA would round 1 of the nests otherwise

int main(void) {
  EACH in[r][c] = sin(r * N + c);
  two_levels();
  printf("%a %a\n", out[0][0], out[0][1]);
  floored();
  printf("%a %a\n", out[0][4], last_product(in[0][1], in[0][1] / 10));
}
