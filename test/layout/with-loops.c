// Layouts change in the same run as loops, also inside the new loops, and in a later build.
//
// DEFINE: %{options} = --cache L1=32K:8 --cache L2=256K:8 --regroup force --pad force
// DEFINE: %{flags} = -O1 -ffp-contract=off -Wall -Wextra -Wno-comment -Werror
// RUN: footprint optimize %s %{options} -o %t.c 2>&1 | FileCheck %s --check-prefix=SAID
// RUN: grep -v '^ *//' %t.c | FileCheck %s
// RUN: footprint optimize %s %{options} --diff 2>/dev/null | patch -s -o %t.patched.c %s
// RUN: diff %t.c %t.patched.c
// RUN: footprint optimize %t.c %{options} 2>&1 >/dev/null | not grep -E 'regrouped|padded'
// RUN: gcc %{flags} %s -o %t.old && %t.old > %t.expected
// RUN: gcc %{flags} -fsanitize=address %t.c -o %t.new && %t.new | diff %t.expected -
// RUN: clang %{flags} -O2 -fplugin=%plugin -fplugin-arg-footprint-regroup=force -g \
// RUN:   -fplugin-arg-footprint-pad=force -Rpass=footprint %s -o %t.new 2>&1 | FileCheck %s --check-prefix=PLUGIN
// RUN: %t.new | diff %t.expected -
// RUN: clang %{flags} -DN=77 %s -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -O2 -DN=77 %t.c -o %t.new && %t.new | diff %t.expected -
// PLUGIN: remark: regrouped a and b
// PLUGIN: remark: padded square

#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 512
#endif

// SAID: with-loops.c:[[@LINE+14]]:3: rewritten
// SAID: with-loops.c:[[@LINE+8]]:15: regrouped a and b by
// CHECK:      /* Regrouped by footprint
// CHECK-NEXT: struct {
// CHECK-NEXT:   double a
// CHECK-NEXT:   double b{{.*}}; /* the weights */
// CHECK: Rewritten by footprint
// CHECK: a_end = 1 /* nothing else points into a */;
// CHECK: a_b[i]
static double a[N][N];
static double b[N][N]; /* the weights */

static void add(double (*out)[N])
{
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      out[i][j] += a[i][j] * b[i][j];
}

int main(void)
{
  // SAID: with-loops.c:[[@LINE+2]]:11: padded square
  // CHECK: double(*square)[(N) + 8 /* against conflict misses */] = {{.*}} ? NULL : malloc((size_t)(N) * sizeof *square);
  double(*square)[N] = malloc(sizeof(double) * N * N);
  double(*out)[N] = calloc(N, sizeof *out);
  if (!square || !out)
    abort();
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) {
      a[i][j] = i - 0.3 * j;
      b[i][j] = 1.0 / (1 + i + j);
    }
  add(out);
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      square[j][i] = out[i][j] * out[i][j];
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      sum = sum / 2 + square[i][j] * j;
  printf("%a %zu %zu %zu\n", sum, sizeof a, sizeof(b[0]), sizeof square[0]);
  free(square);
  free(out);
}
