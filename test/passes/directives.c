// A loop that a pragma asks to vectorise still is, after a rewritten nest that shares its guard.
// DEFINE: %{cc} = clang -c %s -o %t.o -Werror -fplugin=%plugin -Rpass=footprint \
// DEFINE:   -fplugin-arg-footprint-cache=L1=32K:8 -fno-caret-diagnostics
// RUN: %{cc} -O2 2> %t.log && FileCheck %s < %t.log
// RUN: %{cc} -O3 2> %t.log && FileCheck %s < %t.log
// CHECK-COUNT-3: remark: reordered

#define BY_COLUMNS                                                                                 \
  for (int j = 0; j < n; j++)                                                                      \
    for (int i = 0; i < n; i++)                                                                    \
  b[i * n + j] += c[i * n + j]

void column(int n, int k, double *restrict a, double *restrict b, double *restrict c)
{
  BY_COLUMNS;
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    a[i] = b[i * n + k];
}

void guarded(int n, double *restrict a, double *restrict b, double *restrict c)
{
  if (n <= 0)
    return;
  BY_COLUMNS;
  for (int k = 0; k < n; k++)
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++)
      a[i * n + k] = b[i];
}

void repeated(int n, int steps, double *restrict a, double *restrict b, double *restrict c)
{
  for (int t = 0; t < steps; t++) {
    BY_COLUMNS;
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++)
      a[i * n + t] = b[i];
  }
}
