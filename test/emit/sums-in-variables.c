// The sums of a solve stay in variables, though the loop reads other elements of their array.
// RUN: footprint optimize --machine zen3 %s -o %t.c -- -O3 -ffp-contract=off
// RUN: FileCheck %s < %t.c
void solve(int n, double x[restrict n], const double lower[restrict n][n])
{
  // CHECK: {{^ *}}double x_0 = x[i_block]
  // CHECK: {{^ *}}x[i_block] = x_0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      x[i] -= lower[i][j] * x[j];
    x[i] /= lower[i][i];
  }
}
