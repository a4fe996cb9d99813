// Each thread's share of a parallel loop is rewritten, and the threads keep their shares.
// DEFINE: %{cc} = clang -Xclang -fopenmp -ffp-contract=off %s -l:libomp.so.5
// RUN: %{cc} -O2 -o %t.after -fplugin=%plugin -fplugin-arg-footprint-cache=L1=2K:8 \
// RUN:   -mllvm -polly-codegen-emit-rtc-print
// RUN: %{cc} -o %t.before
// RUN: env KMP_BLOCKTIME=0 %t.before 2> %t.expected > /dev/null
// RUN: env KMP_BLOCKTIME=0 %t.after 2> %t.actual | FileCheck %s
// RUN: cmp %t.expected %t.actual
// CHECK-COUNT-3: F: product
// CHECK: RTC: -1
// CHECK: dealt
// CHECK: F: deal
// CHECK: RTC: -1
// CHECK: threads 0 1 2
#include <stdio.h>

int omp_get_thread_num(void);

enum { N = 150 };
static double a[N][N], b[N][N], c[N][N];
static int owner[N][N];

void product(int n, double c[n][n], double a[n][n], double b[n][n])
{
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int deal(int n, int owner[n][n])
{
  int last = 0;
#pragma omp parallel num_threads(3)
  {
    int thread = omp_get_thread_num();
#pragma omp for schedule(static, 40) lastprivate(last)
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < n; i++)
        owner[i][j] += thread;
      last = j;
    }
  }
  return last;
}

int main(int count, char **words)
{
  int n = N + 1 - count;
  for (int i = 0; i < n * n; i++)
    a[i / n][i % n] = i % 17 / 3.0, b[i / n][i % n] = i % 23 / 7.0;
  product(n, c, a, b);
  puts("dealt");
  fprintf(stderr, "%d\n", deal(n, owner));
  printf("threads %d %d %d\n", owner[7][0], owner[7][40], owner[7][80]);
  fwrite(c, sizeof c, 1, stderr);
  fwrite(owner, sizeof owner, 1, stderr);
}
