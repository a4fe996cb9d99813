#include "where.h"
#include <stdio.h>

static int a[600][600];

int main(void)
{
  volatile int size = 600;
  int n = size;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += i;
  WHERE();
  return a[0][0];
}
