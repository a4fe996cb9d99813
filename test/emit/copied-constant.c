// A constant that data chose is still one after a copy.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c 2>&1 | FileCheck %s
#include <math.h>

void copied(int n, double m[n][n], double *level, double *root)
{
  // CHECK: :[[@LINE+1]]:3: left alone: how 'cbrt' rounds a constant
  for (int i = 0; i < n; i++) {
    double pick = level[i] < 1 ? 5 : 3;
    level[i] = pick;
    root[i] = cbrt(level[i]);
    for (int j = 0; j < n; j++)
      m[j][i] += 1;
  }
}
