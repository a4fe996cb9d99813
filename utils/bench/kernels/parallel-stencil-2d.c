/* One sweep of a five-point stencil.
 *
 * tags: time
 */
void kernel(int n, const double a[restrict n][n], double b[restrict n][n])
{
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = 0.2 * (a[i - 1][j] + a[i][j - 1] + a[i][j] + a[i][j + 1] + a[i + 1][j]);
}
