/* Sweeps that turn round, so that each starts on what the last left in the cache.
 *
 * predict: 13x283x359
 */
void kernel(int steps, int m, int n, double a[m][n], const double scale[n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m; i++)
      for (int j = 0; j < n; j++)
        a[i][j] -= scale[j] * a[i - 1][j];
    for (int i = m - 2; i >= 0; i--)
      for (int j = n - 1; j >= 0; j--)
        a[i][j] -= scale[j] * a[i + 1][j];
  }
}
