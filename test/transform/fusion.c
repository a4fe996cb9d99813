// What fuses, how, and why the rest does not: the same through both outputs, with the same bits.
// DEFINE: %{caches} = cache=L1=4K:8 cache=L2=32K:8
// DEFINE: %{cc} = clang -O1 -g -ffp-contract=off -Wall -Werror -fno-caret-diagnostics
// DEFINE: %{plugin} = %{cc} %s -o %t -fplugin=%plugin -Rpass=footprint -Rpass-missed=footprint \
// DEFINE:   $(printf -- '-fplugin-arg-footprint-%%s ' %{caches})
// DEFINE: %{source} = footprint optimize %s -o %t.c $(printf -- '--%%s ' %{caches})
// RUN: %{cc} %s -o %t && %t > %t.old
// RUN: %{plugin} 2>&1 | sort -t: -k2,2n -s | FileCheck %s && %t | diff %t.old -
// RUN: %{source} 2>&1 | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: %{cc} %t.c -o %t && %t | diff %t.old -

// RUN: %{source} --fuse off 2>&1 | not grep fused
// RUN: %{plugin} -fplugin-arg-footprint-fuse=off 2>&1 | not grep fused
// RUN: %{source} --shrink off 2>&1 | not grep 'shr[ai]nk'
// RUN: %{source} --fuse force --shrink force 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: %{cc} %t.c -o %t && %t | diff %t.old -
// RUN: not footprint optimize %s --fuse yes 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: fuse 'yes': expected auto, off or force

#include <stdio.h>
#include <string.h>

enum { N = 200 };
#define FOR(i, from, to) for (int i = (from); i < (to); i++)
#define KERNEL(name) __attribute__((noinline)) void name(int n, double A[n][n], double B[n][n])

static double rows[N][N], passed[N][N], stale[N][N], band[N][N], line[N * N];
double shared[N][N], total;

KERNEL(shifted)
{
  // CHECK: :[[@LINE+3]]:{{.*}}fused 2 loops along i{{.*}}: line [[@LINE+4]] is shifted by 1;
  // CHECK-SAME: shrank rows to {{[0-9]+}} rows;
  // CHECK-SAME: predicted
  FOR(i, 0, n) FOR(j, 0, n) rows[i][j] = A[i][j] * 0.5;
  FOR(i, 1, n - 1) FOR(j, 0, n) B[i][j] = rows[i - 1][j] + rows[i + 1][j];
}

KERNEL(to_scalar)
{
  // CHECK: :[[@LINE+1]]:{{.*}}fused 2 loops along i; shrank passed to a scalar
  FOR(i, 0, n) FOR(j, 0, n) passed[i][j] = A[i][j] * 0.5;
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] += passed[i][j] * A[i][j];
}

KERNEL(visible)
{
  // CHECK: :[[@LINE+1]]:{{.*}}did not shrink shared, as other code may read the values
  FOR(i, 0, n) FOR(j, 0, n) shared[i][j] = A[i][j] * 0.5;
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] += shared[i][j] * A[i][j];
}

// The last row is one that a larger call left.
KERNEL(carried_over)
{
  // CHECK: :[[@LINE+1]]:{{.*}}did not shrink stale, as the loops may read what they have not written
  FOR(i, 0, n - 1) FOR(j, 0, n) stale[i][j] = A[i][j] * 0.5;
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] += stale[i][j] * A[i][j];
}

KERNEL(periodic)
{
  if (n < 4)
    return;
  // CHECK: :[[@LINE+1]]:{{.*}}line [[@LINE+2]] runs last, line [[@LINE+3]] {{.*}}has its boundary peeled
  FOR(i, 1, n) FOR(j, 0, n) B[i][j] = A[i][j] * 0.5;
  FOR(j, 0, n) B[0][j] = B[n - 1][j] * 0.5;
  FOR(i, 1, n) FOR(j, 0, n) A[i][j] += B[i - 1][j];
}

KERNEL(embedded)
{
  if (n < 8)
    return;
  // CHECK: :[[@LINE+1]]:{{.*}}fused 2 loops along i{{.*}}line [[@LINE+2]] is embedded
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] = A[i][j] * 0.5;
  B[3][1] += 1;
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] += B[i][j];
}

KERNEL(one_scalar_for_all)
{
  double d = 1;
  // SOURCE: :[[@LINE+1]]:{{.*}}fused 2 loops along i
  FOR(i, 0, n) FOR(j, 0, n) { d = A[i][j] + 1; B[i][j] = d * d; }
  FOR(i, 1, n - 1) FOR(j, 0, n) { d = B[i + 1][j] - 1; A[i][j] += d * d; }
  total += d;
}

KERNEL(backwards)
{
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] = A[i][j] * 0.5;
  // CHECK: :[[@LINE+1]]:{{.*}}not fused with line [[@LINE-1]]: no constant shift respects a dependence through
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] += B[n - 1 - i][j] + B[i][j];
}

KERNEL(small)
{
  if (n < 20)
    return;
  // FORCED: :[[@LINE+1]]:{{.*}}fused 2 loops along i
  FOR(i, 0, 20) FOR(j, 0, 20) B[i][j] = A[i][j] * 0.5;
  // CHECK: :[[@LINE+1]]:{{.*}}not fused with line [[@LINE-1]]: their data already ({{.*}}) fit L2
  FOR(i, 0, 20) FOR(j, 0, 20) A[i][j] += B[i][j];
}

KERNEL(one_row)
{
  double *a = A[0], *b = B[0];
  // CHECK: :[[@LINE+4]]:{{.*}}did not shrink line, as wrapping round within a row would cost vectorisation
  // SOURCE-NEXT: predicted misses
  // SOURCE: memory traffic: {{.*}} before, {{.*}} after
  // FORCED: :[[@LINE+1]]:{{.*}}shrank line to {{[0-9]+}} elements
  FOR(i, 0, N * N) line[i] = a[i] * 0.5;
  FOR(i, 1, N * N - 1) b[i] += line[i - 1] + line[i + 1] + a[i];
}

__attribute__((noinline)) void rows_from(int low, int n, double A[n][n], double B[n][n])
{
  // CHECK: :[[@LINE+1]]:{{.*}}fused 2 loops along i{{.*}}shrank band to {{[0-9]+}} rows
  FOR(i, low, n) FOR(j, 0, n) band[i - low][j] = A[i][j] * 0.5;
  FOR(i, low + 1, n) FOR(j, 0, n) B[i][j] = band[i - low][j] + band[i - low - 1][j];
}

KERNEL(offset)
{
  // A write elsewhere does not keep it from shrinking.
  band[n / 2][n / 3] = 7;
  rows_from(n % 7, n, A, B);
}

KERNEL(halo)
{
  static double padded[N][N];
  if (n < N)
    return;
  FOR(j, 0, N) padded[0][j] = padded[N - 1][j] = 1;
  // CHECK: :[[@LINE+1]]:{{.*}}did not shrink padded, as the loops may read what they have not written
  FOR(i, 1, N - 1) FOR(j, 0, N) padded[i][j] = A[i][j] * 0.5;
  FOR(i, 1, N - 1) FOR(j, 0, N) B[i][j] += padded[i - 1][j] + padded[i + 1][j] + A[i][j];
}

KERNEL(idle)
{
  // The extents suggest that n is 200, at which nothing runs.
  // FORCED: :[[@LINE+1]]:{{.*}}fused 2 loops along i{{.*}}predicted 1.{{[0-9]}} times
  FOR(t, 0, n % 5) {
    FOR(i, t, n) FOR(j, 0, n) shared[i][j] = A[i][j] + t;
    FOR(i, t + 1, n) FOR(j, 0, n) A[i][j] = shared[i][j] - shared[i - 1][j];
  }
}

KERNEL(declared_between)
{
  // CHECK: :[[@LINE+1]]:{{.*}}fused 2 loops along i
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] += A[i][j] * 0.5;
  double sum = -1;
  FOR(i, 0, n) FOR(j, 0, n) sum += A[i][j] * B[i][j];
  total += sum;
}

// Moved up, the declaration would hide what the first loop reads.
KERNEL(hiding)
{
  // SOURCE: :[[@LINE+1]]:{{.*}}left alone
  FOR(i, 0, n) FOR(j, 0, n) B[i][j] += A[i][j] * total;
  double total = 2;
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] += B[i][j] * total;
}

int main(void)
{
  static double data[2][N * N];
  void (*const kernels[])(int, double (*)[], double (*)[]) = {
      shifted,  to_scalar,          visible,   carried_over, periodic,
      embedded, one_scalar_for_all, backwards, small,        one_row,      offset,
      halo,     idle,               declared_between, hiding};
  const int sizes[] = {N, 0, 1, 2, 3, 9, 131, 64};
  FOR(k, 0, 15) FOR(s, 0, 8) {
    FOR(i, 0, N * N) data[0][i] = i * 37 % 101 / 101.0, data[1][i] = i % 13;
    kernels[k](sizes[s], (void *)data[0], (void *)data[1]);
    unsigned long hash = 0, bits = 0;
    FOR(i, 0, N * N) FOR(d, 0, 3) {
      memcpy(&bits, d < 2 ? &data[d][i] : &shared[i / N][i % N], sizeof bits);
      hash = (hash ^ hash >> 29) * 31 + bits;
    }
    printf("%d %d %lx %a\n", k, sizes[s], hash, total);
  }
}
