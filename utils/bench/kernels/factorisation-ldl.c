/* The factorisation of a symmetric matrix as L D L', a column at a time.
 *
 * tags: solvers held-out
 * dominant: a
 * tiny: 4 9
 * ordinary: 40 170 400
 * powers: 64 512
 * main: 850
 */
void kernel(int n, const double a[n][n], double l[n][n], double d[n])
{
  for (int j = 0; j < n; j++) {
    d[j] = a[j][j];
    for (int k = 0; k < j; k++)
      d[j] -= l[j][k] * l[j][k] * d[k];
    for (int i = j + 1; i < n; i++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++)
        rest -= l[i][k] * l[j][k] * d[k];
      l[i][j] = rest / d[j];
    }
  }
}
