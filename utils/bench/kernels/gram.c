/* A rank-k update: the lower triangle of the products of two matrices' columns.
 *
 * tags: products
 * tiny: 4x4 9x7
 * skinny: 3x20000 900x3
 * ordinary: 35x33 130x120
 * powers: 64x64 256x256
 * main: 550x520
 * tiles: 1200x1200
 */
void kernel(int n, int p, const double a[restrict p][n], const double b[restrict p][n],
            double c[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[k][i] * b[k][j];
}
