/* Squared distances between the rows of two matrices.
 *
 * tags: products
 * tiles: 1200
 */
void kernel(int n, double c[restrict n][n], const double a[restrict n][n],
            const double b[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
}
