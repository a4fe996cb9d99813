// A block's size may name the length of a row only while that variable holds it.
// RUN: footprint optimize %s --cache L1=32K:8 --regroup force -o %t.c 2>&1 | FileCheck %s
// CHECK-DAG: : regrouped a and b
// CHECK-DAG: did not regroup c and d by element: the size of c is not a plain count
#include <stdlib.h>

long steady(int width)
{
  long(*a)[width], (*b)[width];
  a = malloc(sizeof(long) * 4 * width);
  b = malloc(sizeof(long) * 4 * width);
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < width; j++)
      a[i][j] = b[i][j] = j;
  return a[3][0];
}

long widened(int width)
{
  long(*c)[width], (*d)[width];
  width *= 2;
  c = malloc(sizeof(long) * 2 * width);
  d = malloc(sizeof(long) * 2 * width);
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < width / 2; j++)
      c[i][j] = d[i][j] = j;
  return c[3][0];
}
