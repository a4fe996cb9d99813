/* The sum of two transposed matrices.
 *
 * tags: transposes
 * tiles: 3000
 */
void kernel(int n, double c[restrict n][n], const double a[restrict n][n],
            const double b[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[j][i] + b[j][i];
}
