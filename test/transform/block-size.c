// Blocks that fill a large L2 leave too much work on the diagonal. Smaller ones are tried before
// blocking is given up.
// RUN: footprint optimize %s --machine skylake-server --param n=2000 2>&1 > %t.c | FileCheck %s
// CHECK: rewritten: cut i, j into blocks of {{32|64}};
void factor(int n, double a[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
}
