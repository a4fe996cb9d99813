// Rows that are evenly spaced get the new loops, and any others the original ones.
// DEFINE: %{cc} = clang -O3 -ffp-contract=off %s -lm
// RUN: %{cc} -o %t.plain && %t.plain 2> %t.expected
// RUN: %{cc} -o %t.new -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint \
// RUN:   -fplugin-arg-footprint-cache=L1=2K:8 -fplugin-arg-footprint-cache=L2=16K:8 \
// RUN:   -fno-caret-diagnostics -mllvm -polly-codegen-emit-rtc-print 2>&1 | sort -s -t: -k2,2n | FileCheck %s
// RUN: %t.new 2> %t.actual | grep -o '^[a-z]*:$\|F: [a-z]*\|RTC: -1' | FileCheck %s --check-prefix=RAN
// RUN: cmp %t.expected %t.actual
// RAN: block:
// RAN-NEXT: F: product
// RAN-NEXT: RTC: -1
// RAN-NEXT: F: eliminate
// RAN-NEXT: RTC: -1
// RAN-NEXT: F: layer
// RAN-NEXT: RTC: -1
// RAN-NEXT: exchanged:
// RAN-NEXT: reversed:
// RAN-NEXT: shared:
// RAN-NOT: RTC: -1
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#define KERNEL __attribute__((noinline)) void

KERNEL product(int n, double **c, double **a)
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j] / 1024;
}

KERNEL eliminate(int n, double **a)
{
  // CHECK: [[@LINE+1]]:3: remark: cut k into blocks
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

// All its calls would set errno to one value.
KERNEL layer(int n, double **weights, const double *in, double *out)
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}reordered to k, j
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int k = 1; k < n; k++)
      sum += weights[k][j] * in[k];
    out[j] = tanh(sum / 4096);
  }
}

enum { N = 512, LENGTH = N + 7, PAGE = 4096 };
static double data[2][N][LENGTH], in[N], out[N];

// No entry beyond either end of the table can be read.
static double **new_table(void)
{
  char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  return (double **)(pages + PAGE);
}

int main(void)
{
  static const char *const layouts[] = {"block", "exchanged", "reversed", "shared"};
  double **a = new_table(), **c = new_table();
  volatile int n = N;
  for (int layout = 0; layout < 4; layout++) {
    printf("%s:\n", layouts[layout]);
    fflush(stdout);
#pragma footprint off
    for (int i = 0; i < N; i++) {
      int rows[] = {i, i < N - 2 ? i : i ^ 1, N - 1 - i, i / 2};
      a[i] = data[0][rows[layout]];
      c[i] = data[1][rows[layout]];
      in[i] = i % 5;
      for (int j = 0; j < N; j++)
        a[i][j] = c[i][j] = (i * 31 + j * 17) % 23 + (i == j ? 9999 : 0) + 0.5;
    }
    product(n, c, a);
    eliminate(n, c);
    layer(n, a, in, out);
    double sum = 0;
#pragma footprint off
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        sum += (isnan(c[i][j]) ? 0 : c[i][j]) * (i + j) + out[j];
    fprintf(stderr, "%a\n", sum);
  }
}
