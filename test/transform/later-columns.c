// Each step goes over the later columns twice. Blocks of them stay in the cache from step to step.
// DEFINE: %{flags} = -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// DEFINE: %{caches} = --param n=257 --cache L1=4K:8 --cache L2=128K:8 --cache L3=256K:16
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-param=n=257 -fplugin-arg-footprint-cache=L1=4K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=128K:8 -fplugin-arg-footprint-cache=L3=256K:16 %s 2> %t.remarks %{link}
// RUN: FileCheck %s < %t.remarks
// RUN: footprint optimize --machine zen3 %{caches} %s -o %t.c -- %{flags} 2>&1 | FileCheck %s
// RUN: clang %{flags} %t.c %{link}
// clang-format off
__attribute__((noinline)) void reflect(int n, double a[n][n], double b[n][n])
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: cut k, j into blocks{{.*}}j is innermost
  for (int k = 0; k < n; k++) {
    b[k][k] = 1;
    for (int i = 0; i < n; i++)
      b[k][k] += a[i][k] * a[i][k];
    for (int j = k + 1; j < n; j++) {
      b[k][j] = 0;
      for (int i = 0; i < n; i++)
        b[k][j] += a[i][k] * a[i][j];
      b[k][j] /= b[k][k];
      for (int i = 0; i < n; i++)
        a[i][j] -= b[k][j] * a[i][k];
    }
  }
}

// Its inner loops are not side by side, and it gains far more as products.
__attribute__((noinline)) void factorise(int n, double a[n][n], double b[n][n])
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}split k where the block starts
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

void (*const kernels[])(int, double *, double *) = {reflect, factorise, 0};
