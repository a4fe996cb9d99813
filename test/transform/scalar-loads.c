// In source, a scalar that holds an element is read as that element, where nothing can change it.
// DEFINE: %{flags} = -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: footprint optimize --machine zen3 %s -o %t.c -- %{flags} 2>&1 \
// RUN:   | FileCheck %s
// RUN: clang %{flags} %t.c %{link}
// RUN: gcc %{flags} -O1 -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// RUN: clang %{flags} -DFACTOR=float %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -DFACTOR=float %t.c %{link}
// clang-format off
#define KERNEL(name) __attribute__((noinline)) void name(int n, double a[n][n], double b[n][n])
#ifndef FACTOR
#define FACTOR double
#endif

KERNEL(by_hand)
{
  const int rows = 4;
  // CHECK: [[@LINE+1]]:3: rewritten: {{.*}}its own sums;{{.*}}copied each tile of b[o][k]
  for (int i = 0; i < n - 3; i += rows)
    for (int o = 0; o < n; o++) {
      double sums[rows];
      for (int r = 0; r < rows; r++)
        sums[r] = 0;
      for (int k = 0; k < n; k++) {
        FACTOR w = b[o][k];
        for (int r = 0; r < rows; r++)
          sums[r] += b[i + r][k] * w;
      }
      for (int r = 0; r < rows; r++)
        a[i + r][o] = sums[r];
    }
}

__attribute__((noinline)) void update(int n, double a[n][n], double x[n][n], double b[n][n])
{
  FACTOR w;
  // CHECK: [[@LINE+1]]:3: rewritten: tiled
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      w = x[i][k];
      for (int j = 0; j < n; j++)
        a[i][j] = a[i][j] / 2 + w * b[k][j] * 0x1p-12;
    }
}

KERNEL(apart) { update(n, a, b, b); }
KERNEL(overlapping) { update(n, a, a, b); }

KERNEL(overwritten)
{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double w = a[i][k];
      for (int j = 0; j < n; j++)
        a[i][j] = a[i][j] / 2 + w * b[k][j] * 0x1p-12;
    }
}

KERNEL(hidden)
{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double w = b[i][k];
      for (int k = 0; k < n; k++)
        a[k][i] += w * b[k][i];
    }
}

KERNEL(read_later)
{
  double w = 0;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      w = b[i][k];
      for (int j = 0; j < n; j++)
        a[i][j] += w * b[k][j];
    }
  if (n)
    a[0][0] = w;
}

#ifdef BIASED
#define BIAS(x) (x)
#else
#define BIAS(x) 0
#endif
KERNEL(named_in_other_builds)
{
  // CHECK: [[@LINE+1]]:3: rewritten: {{.*}}its own w;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double w = b[i][k];
      for (int j = 0; j < n; j++)
        a[i][j] += w * b[k][j] + BIAS(w);
    }
}

void (*const kernels[])(int, double *, double *) = {by_hand, apart, overlapping, overwritten,
    hidden, read_later, named_in_other_builds, 0};
