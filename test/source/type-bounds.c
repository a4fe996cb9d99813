// A size that only an iterator's type bounds has no value, whatever extents other arrays have.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// clang-format off
double weights[8], grid[100][100];

// CHECK: misses are not predicted: they need the sizes: give --param n=VALUE
void unrelated(int n, double a[n][n])
{
  for (short j = 0; j < n; j++)
    for (short i = 0; i < n; i++)
      a[i][j] += weights[2];
}

// CHECK: predicted misses at n = 100 (a guess):
void bounded(int n, double a[n][n])
{
#pragma footprint tile(8, 8)
  for (short j = 0; j < n; j++)
    for (short i = 0; i < n; i++)
      a[i][j] += grid[j][i];
}
