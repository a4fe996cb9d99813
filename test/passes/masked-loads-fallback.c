// With its row length loaded once, an original loop can be vectorised too. It runs here because
// two arrays overlap, and must still read the old values.
// RUN: clang -O1 %s -o %t.old && %t.old > %t.expected
// DEFINE: %{cc} = clang -O2 %s -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -march=native
// RUN: %{cc} -o %t.new -mllvm -polly-codegen-emit-rtc-print
// RUN: %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: drain{{.*}}RTC: 0
// CHECK: F: drain{{.*}}RTC: -1
// RUN: %{cc} -S -emit-llvm -o - | FileCheck %s --check-prefix=MARKED
// MARKED: !"footprint.fallback"
#include <stdio.h>

enum { N = 800 };
int totals[N * N], extras[N * N], wanted[N], stock[N * N], got[N * N];

struct grid {
  int width;
};

static int take(int is_wanted, int *from)
{
  int taken = 1;
  if (is_wanted) {
    taken = *from;
    *from = 0;
  }
  return taken;
}

__attribute__((noinline)) void drain(const struct grid *grid, int n, int *sums, const int *terms,
                                     const int *mask, int *from, int *to)
{
  for (int y = 0; y < n; y++) {
    for (int x = 0; x < n; x++)
      sums[x * grid->width + y] += terms[x * grid->width + y];
    for (int x = 0; x < n; x++) {
      int at = y * grid->width + x;
      to[at] = take(mask[x], &from[at]);
    }
  }
}

static void check(const int *terms)
{
  static volatile int n = N;
  for (int k = 0; k < N * N; k++) {
    wanted[k % N] = k % N % 3;
    stock[k] = 5 + k % 7;
  }
  drain(&(struct grid){n}, n, totals, terms, wanted, stock, got);
  long sum = 0;
  for (int k = 0; k < N * N; k++)
    sum += got[k];
  printf("sum %ld\n", sum);
}

int main(void)
{
  check(totals);
  check(extras);
}
