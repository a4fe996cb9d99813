// A transpose goes in narrow strips, whose rows cannot overfill a set at any length.
// RUN: footprint optimize %s --machine skylake-server 2>&1 > %t.c | FileCheck %s
// CHECK: rewritten: tiled {{[ij]}}, {{[ij]}} by {{[0-9]+}}, {{8|16}}:
void transpose(int n, double to[restrict n][n], double from[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i][j] = from[j][i];
}
