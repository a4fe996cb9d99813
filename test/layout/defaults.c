// A flag may replace a default with any expression. Constant defaults are no obstacle.
// RUN: footprint optimize %s --cache L1=32K:8 --regroup force --pad force -o %t.c 2> %t.log
// RUN: FileCheck %s --implicit-check-not=': regrouped' --implicit-check-not=': padded' < %t.log
// DEFINE: %{flags} = '-DPICK(j)=(calls++, j + 600)' '-DLENGTH=(calls++, 32)'
// RUN: gcc %{flags} %s -o %t.old && gcc %{flags} %t.c -o %t.new
// RUN: %t.old > %t.expected && %t.new | diff %t.expected -
// CHECK-DAG: : padded plain
// CHECK-DAG: a subscript of picked may run on into the next row, and has a call or a side effect
// CHECK-DAG: in another build the size of
#include <stdio.h>
#include <stdlib.h>

#ifndef PICK
#define PICK(j) (j)
#endif
#if !defined(LENGTH)
#define LENGTH length
#endif
#ifndef SKIP
#define SKIP 7
#endif

int calls, column = 3, length = 32;
static double plain[64][1024], picked[65][1024];

int main(void)
{
  double sum = 0;
  for (int j = 0; j < 1024; j++)
    for (int i = 0; i < 64; i++)
      sum = sum / 2 + (plain[i][j] = i + j) + (picked[i][j] = i - j);
  sum += plain[1][column + SKIP];
  for (int j = 0; j < 1024; j++)
    sum += picked[2][PICK(j)];
  int *p = calloc(LENGTH, sizeof *p), *q = calloc(LENGTH, sizeof *q);
  for (int i = 0; i < length; i++)
    p[i * 5 % length] = q[i * 5 % length] = i;
  printf("%.17g %d\n", sum, calls);
}
