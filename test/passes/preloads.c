// Nothing is read through a pointer, a subscript or a size that a store is about to replace, nor
// for a loop that is empty.
// RUN: clang -O2 -ffp-contract=off %s -o %t.after -fplugin=%plugin -fverify-intermediate-code \
// RUN:   -fplugin-arg-footprint-cache=L1=2K:8 -mllvm -polly-codegen-emit-rtc-print
// RUN: clang -ffp-contract=off %s -o %t.before
// RUN: %t.before 2> %t.expected
// RUN: %t.after 2> %t.actual | FileCheck %s
// RUN: cmp %t.expected %t.actual
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void
#define BY_COLUMNS(rows, columns)                                                                  \
  for (int j = 0; j < (columns); j++)                                                              \
    for (int i = 0; i < (rows); i++)

struct image {
  int height, width;
  double *pixels;
};

struct view {
  struct image *shown;
};

// CHECK: F: show{{.*}}RTC: -1
KERNEL show(struct view *to, const struct view *from, struct image *next)
{
  to->shown = next;
  BY_COLUMNS(from->shown->height, from->shown->width)
  from->shown->pixels[i * from->shown->width + j] /= 3;
}

KERNEL show_twice(int n, struct view *to, const struct view *from, struct image *next)
{
  for (int t = 0; t < 2; t++) {
    to->shown = next;
    BY_COLUMNS(n, n) from->shown->pixels[i * n + j] /= 3;
  }
}

// CHECK: F: pick{{.*}}RTC: -1
KERNEL pick(int n, int *cleared, const int *index, double *a, const double *b)
{
  for (int i = 0; i < n; i++)
    cleared[i] = 0;
  BY_COLUMNS(n, n) a[i * n + j] += b[*index];
}

// CHECK: F: empty{{.*}}RTC: -1
KERNEL empty(int n, int *cleared, const int *rows, double *a, const double *term)
{
  *cleared = 0;
  BY_COLUMNS(*rows, n) a[i * n + j] += *term;
}

int main(void)
{
  enum { N = 90 };
  static double a[N * N];
  for (int i = 0; i < N * N; i++)
    a[i] = i % 17;
  struct image image = {N, N, a};
  struct view first = {NULL}, second = {NULL};
  show(&first, &first, &image);
  show_twice(N, &second, &second, &image);
  int indices[N] = {1 << 30}, rows = N;
  pick(N, indices, indices, a, &(double){5});
  empty(N, &rows, &rows, a, NULL);
  empty(N, indices, &(int){0}, a, NULL);
  empty(N, indices, &(int){N}, a, &(double){5});
  fwrite(a, sizeof a, 1, stderr);
}
