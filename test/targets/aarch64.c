// Code that is rewritten for AArch64 gives the same bits there, under each compiler's own contraction.
// A late row of a matrix is read-only at first, and the fault shows which loops run.
//
// REQUIRES: aarch64
// DEFINE: %{gcc} = aarch64-linux-gnu-gcc -O2 -static
// DEFINE: %{clang} = clang --target=aarch64-linux-gnu -O2 -static
// RUN: %{gcc} %s -o %t.old && qemu-aarch64 %t.old > %t.expected 2> %t.order
// RUN: grep 'down a column' %t.order
// RUN: footprint optimize %s -o %t.c -- --target=aarch64-linux-gnu -ffp-contract=off 2>&1 | FileCheck %s
// RUN: %{gcc} %t.c -o %t.new && qemu-aarch64 %t.new 2> %t.order | diff %t.expected -
// RUN: grep 'along a row' %t.order
//
// RUN: %{clang} %s -o %t.old && qemu-aarch64 %t.old > %t.expected 2> %t.order
// RUN: grep 'down a column' %t.order
// RUN: %{clang} -fplugin=%plugin -Rpass=footprint %s -o %t.new 2>&1 | FileCheck %s
// RUN: qemu-aarch64 %t.new 2> %t.order | diff %t.expected -
// RUN: grep 'along a row' %t.order
// CHECK-DAG: aarch64.c:[[#@LINE+16]]:{{.*}} reordered
// CHECK-DAG: aarch64.c:[[#@LINE+22]]:{{.*}} {{tiled|reordered}}

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

enum { ROWS = 1000, COLUMNS = 1024, N = 201, PAGE = 4096 };

_Alignas(65536) double wide[ROWS][COLUMNS];
double a[N][N], b[N][N], c[N][N];
static volatile sig_atomic_t has_finished_row;

// Reordered, it finishes the first row before it reaches a late one.
__attribute__((noinline)) void scale(void)
{
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < ROWS; i++)
      wide[i][j] = wide[i][j] * 0.3 + 1;
}

__attribute__((noinline)) void multiply(void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static char *const late_rows = (char *)wide + (20 * 65536);

static void look_at_first_row(int signal)
{
  (void)signal;
  has_finished_row = wide[0][COLUMNS - 1] != 0;
  mprotect(late_rows, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
  signal(SIGSEGV, look_at_first_row);
  mprotect(late_rows, PAGE, PROT_READ);
  scale();
  fputs(has_finished_row ? "along a row\n" : "down a column\n", stderr);
  for (int i = 0; i < N * N; i++) {
    a[i / N][i % N] = wide[i % ROWS][i % COLUMNS] / (1 + i % 97);
    b[i / N][i % N] = 0.1 * (i % 89) - 3;
  }
  multiply();
  for (int i = 0; i < N * N; i++)
    printf("%a\n", c[i / N][i % N]);
}
