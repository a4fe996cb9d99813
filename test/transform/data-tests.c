// Loops under a test on data. Both routes keep the bits, whether the test holds or not.
// DEFINE: %{flags} = -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-cache=L1=2K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=16K:8 %s 2> %t.remarks %{link}
// RUN: sort -s -t: -k2,2n %t.remarks | FileCheck %s --implicit-check-not=remark
// RUN: footprint optimize --machine zen3 --cache L1=2K:8 --cache L2=16K:8 %s -o %t.c -- %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: clang %{flags} %t.c %{link}
// RUN: gcc %{flags} -O1 -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// clang-format off
#define KERNEL(name) __attribute__((noinline)) void name(int n, double a[n][n], double b[n][n])

KERNEL(stretch)
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}reordered to i, j
  for (int j = 0; j < n; j++) {
    double top = 0;
    for (int i = 0; i < n; i++)
      top += b[i][j];
    if (top > 1.5 * n) {
      const double scale = 1 / top;
      for (int i = 0; i < n; i++)
        a[i][j] *= scale;
      a[0][j] += 1;
    }
  }
}

__attribute__((noinline)) void above(int n, double least, double a[n][n], double x[n][n], double b[n][n])
{
  double factor;
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}jammed{{.*}}its test never skips a loop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      factor = x[i][k] / 64;
      if (factor > least)
        for (int j = 0; j < n; j++)
          a[i][j] -= factor * b[k][j];
    }
}

KERNEL(always) { above(n, -1, a, b, b); }
KERNEL(mostly) { above(n, 0x1p-16, a, b, b); }
// The test holds for the data as they are at first, but not as the nest leaves them.
KERNEL(overlapping) { above(n, 0, a, a, b); }

KERNEL(skips_zeros)
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}jammed{{.*}}its test never skips a loop
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      if (b[i][k] == 0)
        continue;
      for (int j = 0; j < n; j++)
        a[i][j] += b[k][j] * b[i][k];
    }
}

KERNEL(last_is_zero)
{
  if (n)
    b[n - 1][n - 1] = 0;
  skips_zeros(n, a, b);
}

KERNEL(tests_results)
{
  static int quota[300];
  for (int i = 0; i < 300; i++)
    quota[i] = 100;
  // SOURCE: [[@LINE+1]]:3: left alone: whether a loop runs depends on data that the nest changes
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      quota[k]--;
      if (quota[k] > 0)
        for (int j = 0; j < n; j++)
          a[i][j] -= b[i][k] * b[k][j];
    }
}

// With the test in its body, the long loop would run for nothing where the test fails.
KERNEL(rarely)
{
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int k = 0; k < 3 && k < n; k++)
      sum += b[k][j];
    if (sum > 2.9)
      for (int i = 0; i < n; i++)
        a[i][j] += sum;
  }
}

void (*const kernels[])(int, double *, double *) = {stretch, always, mostly, overlapping,
    skips_zeros, last_is_zero, tests_results, rarely, 0};
