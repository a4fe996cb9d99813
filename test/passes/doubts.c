// Under -ffp-contract=fast, a nest stays as it is if a later pass may change which product is fused.
// DEFINE: %{cc} = clang --target=x86_64-linux-gnu -mavx2 -mfma -O2 -S -o %t.s %s -fplugin=%plugin \
// DEFINE:   -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-regroup=force \
// DEFINE:   -Rpass=footprint -Rpass-missed=footprint -fno-caret-diagnostics
// RUN: %{cc} -ffp-contract=fast 2>&1 | FileCheck %s
// RUN: %{cc} 2>&1 | FileCheck %s --check-prefix=ON --implicit-check-not="fused with"
// ON: remark: regrouped x and y

enum { N = 1000 };
typedef double row[N];
#define BY_COLUMNS                                                                                 \
  for (int j = 0; j < n; j++)                                                                      \
    for (int i = 0; i < n; i++)

// CHECK-DAG: did not regroup x and y{{.*}}which products are fused with sums
static double x[N], y[N];
double weigh(int n, const int *which, double sum)
{
  for (int i = 0; i < n; i++) {
    sum = sum + 0.3 * x[which[i]] + 0.7 * y[which[i]];
    x[which[i]] = y[which[i]] = sum;
  }
  return sum;
}

// CHECK-DAG: :[[@LINE+1]]:{{.*}}remark: reordered
void update(int n, double s, row *a, row *b) { BY_COLUMNS a[i][j] += s * b[i][j]; }

// The order of two products is settled once LLVM has simplified the function.
// CHECK-DAG: :[[@LINE+1]]:{{.*}}remark: reordered
void blend(int n, double s, row *a, row *b) { BY_COLUMNS a[i][j] = 0.3 * a[i][j] + s * b[i][j]; }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}hoists it out of a loop; compile with -ffp-contract=off
void aliased(int n, row *a, double *u) { BY_COLUMNS a[i][j] += 0.3 * u[j]; }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}in a vector with a neighbouring product
void adjacent(int n, row *a, row *b) { BY_COLUMNS a[i][j] += 0.3 * b[i][j] + 0.7 * b[i][j + 1]; }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}shares it with an equal product
void twins(int n, row *a, row *b) { BY_COLUMNS a[i][j] += 0.3 * b[i][j] + 0.3 * b[i][j + 2]; }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}reorders the lanes
void mirrored(int n, row *a, row *b) { BY_COLUMNS a[i][j] += 0.3 * b[j][n - i]; }

// CHECK-DAG: :[[@LINE+3]]:{{.*}}reorders the lanes
void variance(int n, row *restrict a, double *restrict out)
{
  for (int j = 0; j < n; j++) {
    double sum = 0, squares = 0;
    for (int i = 0; i < n; i++)
      sum += a[i][j], squares += a[i][j] * a[i][j];
    out[j] = squares / n - (sum / n) * (sum / n);
  }
}

// CHECK-DAG: :[[@LINE+1]]:{{.*}}which loops the compiler unrolls
void odd_rows(int n, row *a, row *b) { BY_COLUMNS a[i][j] = (i & 1) * a[i][j] + 0.3 * b[i][j]; }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}which loops the compiler unrolls
void divided(int n, row *a, row *b) { BY_COLUMNS a[i][j] -= 0.3 * b[i][j] / (1 + (i & 1)); }

// CHECK-DAG: :[[@LINE+1]]:{{.*}}hoists it out of a loop
void upsampled(int n, row *a, row *b) { BY_COLUMNS a[i][j] += 0.3 * b[i / 8][j]; }

// CHECK-DAG: :[[@LINE+3]]:{{.*}}reorders the lanes
void pairs(int n, row *restrict a, row *restrict b)
{
  BY_COLUMNS a[i][j] = (0.3 * b[i][2 * j] + 1) * (0.7 / b[i][2 * j + 1] + 3);
}

// CHECK-DAG: :[[@LINE+1]]:{{.*}}removes a branch between them
void long_division(int n, long k, row *a, row *b) { BY_COLUMNS a[i][j] = 0.3 * b[i][j] + k / (i + 1L); }

// CHECK-DAG: :[[@LINE+3]]:{{.*}}fused with a sum depends on
void shared_within(int n, double s, row *restrict a, double *restrict total, double *restrict w)
{
  for (int j = 0; j < n; j++) {
    total[j] += w[j] * s;
    for (int i = 0; i < n; i++)
      a[i][j] /= w[j] * s;
  }
}
