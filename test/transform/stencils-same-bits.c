// Skewed kernels give the same bits, at empty, tiny and odd sizes and with overlapping arrays.
// DEFINE: %{plugin} = -fplugin=%plugin -fplugin-arg-footprint-cache=L1=2K:8 \
// DEFINE:   -fplugin-arg-footprint-cache=L2=64K:8
// DEFINE: %{cc} = clang -O2 -ffp-contract=off -Werror -fsanitize-coverage=func,trace-stores -c
// RUN: clang -O1 -c %S/Inputs/stencil-driver.c -o %t.driver.o
// RUN: %{cc} %s -o %t.old.o && clang %t.old.o %t.driver.o -o %t.old
// RUN: %{cc} %s -o %t.new.o %{plugin} -Rpass=footprint -fno-caret-diagnostics 2> %t.remarks
// RUN: clang %t.new.o %t.driver.o -o %t.new
// RUN: %t.old > %t.old.txt && %t.new > %t.new.txt && diff %t.old.txt %t.new.txt
// RUN: FileCheck %s --check-prefix=SAID < %t.remarks
// SAID-COUNT-5: unrolled and jammed i1
// SAID-COUNT-5: each sweep keeps its own innermost loop

// The source finishes a row, or a step, before the next. The new code jumps back far more often.
// RUN: %t.old order | FileCheck %s --check-prefix=OLD
// RUN: %t.new order | FileCheck %s --check-prefix=NEW
// OLD-COUNT-10: source order
// NEW-COUNT-10: new order

#define FOR(i, low, high) for (int i = low; i < high; i++)
#define DOWN(i, high, low) for (int i = high; i >= low; i--)
#define INSIDE FOR(i, 1, n - 1) FOR(j, 1, n - 1)
#define CROSS(X) (X[i - 1][j] + X[i + 1][j] + X[i][j - 1] + X[i][j + 1])
#define KERNEL(name) void name(int steps, int n, double A[n][n], double B[n][n])

KERNEL(relax) { INSIDE A[i][j] = (CROSS(A) + A[i - 1][j + 1]) / 5.1; }

KERNEL(backwards) { DOWN(i, n - 2, 1) DOWN(j, n - 2, 1) A[i][j] = (A[i][j + 1] + A[i + 1][j - 1]) / 2.1; }

KERNEL(triangle) { FOR(i, 1, n) FOR(j, 1, i) A[i][j] = (A[i][j - 1] + A[i - 1][j]) / 2.1; }

KERNEL(rows) { FOR(i, 0, n) FOR(j, 1, n) A[i][j] = B[i][j] / (A[i][j - 1] + 2); }

KERNEL(coupled)
{
  INSIDE {
    B[i][j] = (A[i][j - 1] + B[i - 1][j + 1]) / 2.1;
    A[i][j] = (B[i][j] + A[i + 1][j]) / 2.2;
  }
}

KERNEL(alternate)
{
  FOR(t, 0, steps) {
    INSIDE B[i][j] = 0.24 * CROSS(A);
    INSIDE A[i][j] = 0.26 * CROSS(B);
  }
}

KERNEL(walls)
{
  FOR(t, 0, steps) {
    FOR(j, 0, n) B[0][j] = t;
    INSIDE B[i][j] = 0.24 * CROSS(A);
    INSIDE A[i][j] = B[i][j] + 0.01 * B[i - 1][j];
    FOR(j, 1, n - 1) A[n - 1][j] = A[n - 2][j];
  }
}

KERNEL(countdown)
{
  DOWN(t, steps, 1) {
    INSIDE B[i][j] -= 0.1 * (A[i + 1][j] - A[i][j - 1]);
    INSIDE A[i][j] -= 0.1 * (B[i][j + 1] - B[i - 1][j]);
  }
}

void flat(int steps, int n, double *a, double *b)
{
  FOR(t, 0, steps) {
    INSIDE b[i * n + j] = 0.4 * (a[(i - 1) * n + j] + a[(i + 1) * n + j + 1]);
    INSIDE a[i * n + j] = b[i * n + j] + 0.1;
  }
}

void line(int steps, int side, double *a, double *b)
{
  int n = side * side;
  FOR(t, 0, steps) {
    FOR(i, 2, n - 2) b[i] = 0.3 * (a[i - 2] + a[i] + a[i + 2]);
    FOR(i, 2, n - 2) a[i] = 0.5 * (b[i - 1] + b[i + 1]);
  }
}
