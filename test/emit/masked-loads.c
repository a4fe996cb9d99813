// A value that is read under a condition and then overwritten stays the old one under Clang.
// RUN: footprint optimize %s --machine zen3 -o %t.c
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: clang -O2 -march=native %t.marked.c -o %t.after && %t.after 2> %t.ran | cmp - %t.expected
// RUN: clang -Os -march=native %t.marked.c -o %t.after && %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: drain
// CHECK-NEXT: trade
// CHECK-NEXT: ahead
// CHECK-NEXT: clamp
// RUN: FileCheck %s --check-prefix=HINT < %t.c
// HINT: {{^}}void clamp
// HINT: {{^ +}}FP_VECTOR_LOOP
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
#define COLUMNS for (int j = 0; j < n - 1; j++) for (int i = 0; i < n; i++)
#define ARRAYS int n, float (*on)[n], float (*from)[n], float (*to)[n]
enum { N = 900 };
float flags[N][N], stock[N][N], sold[N][N];

void drain(ARRAYS) { COLUMNS if (on[i][j] > 0) { float t = from[i][j]; from[i][j] = 0; to[i][j] = t; } else to[i][j] = 1; }
void trade(ARRAYS) { COLUMNS if (on[i][j] > 0) { float old = from[i][j]; from[i][j] = on[i][j]; to[i][j] = old; } else to[i][j] = on[i][j]; }
void ahead(ARRAYS) { COLUMNS if (on[i][j] > 0) { to[i][j] = from[i][j + 1]; from[i][j] = 0; } else to[i][j] = 1; }
void clamp(ARRAYS) { COLUMNS if (to[i][j] > on[i][j]) to[i][j] -= from[i][j]; }

int main(void)
{
  static void (*volatile kernels[])(ARRAYS) = {drain, trade, ahead, clamp};
  for (int f = 0; f < 4; f++) {
    for (int k = 0; k < N * N; k++)
      flags[k / N][k % N] = k % 3, stock[k / N][k % N] = 5 + k % 7;
    kernels[f](N, flags, stock, sold);
    double sum = 0;
    for (int k = 0; k < N * N; k++)
      sum += sold[k / N][k % N];
    printf("%a\n", sum);
  }
}
