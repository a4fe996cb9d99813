// A transpose that fits the caches runs its new loops only where its columns fall into few sets.
// DEFINE: %{cc} = clang -O2 -fno-vectorize -fno-slp-vectorize -Werror -fsanitize-coverage=func,trace-loads -c
// RUN: clang -O1 -DDRIVER -c %s -o %t.driver.o
// RUN: %{cc} %s -o %t.plugin.o -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 | \
// RUN:   FileCheck %s --check-prefix=REMARK
// RUN: footprint optimize %s --machine zen3 -o %t.source.c 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{cc} %t.source.c -o %t.source.o
// RUN: clang %t.plugin.o %t.driver.o -o %t.plugin && %t.plugin | FileCheck %s
// RUN: clang %t.source.o %t.driver.o -o %t.source && %t.source | FileCheck %s
// CHECK: 255: down a column, 0 wrong
// CHECK: 256: along a row, 0 wrong
// CHECK: 384: along a row, 0 wrong
// CHECK: 385: down a column, 0 wrong

#ifndef DRIVER
void transpose(int m, int n, const double from[restrict m][n], double to[restrict n][m])
{
  // REMARK: unrolled and jammed j by {{[48]}}; i is innermost, and too short or strided{{.*}}n % 128 == 0
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      to[j][i] = from[i][j];
}
#else
#include <stdio.h>

enum { ROWS = 203, MOST = 385 };
void transpose(int m, int n, const double *from, double *to);
static double from[ROWS * MOST], to[ROWS * MOST];
static const double *loads[2];
static int count;

void __sanitizer_cov_load8(const double *address)
{
  if (count < 2 && address >= from && address < from + ROWS * MOST)
    loads[count++] = address;
}

int main(void)
{
  for (int i = 0; i < ROWS * MOST; i++)
    from[i] = i;
  for (const int *n = (int[]){255, 256, 384, MOST, 0}; *n; n++) {
    int wrong = count = 0;
    transpose(ROWS, *n, from, to);
    for (int i = 0; i < ROWS * *n; i++)
      wrong += to[i % *n * ROWS + i / *n] != from[i];
    printf("%d: %s, %d wrong\n", *n, loads[1] == loads[0] + 1 ? "along a row" : "down a column",
           wrong);
  }
}
#endif
