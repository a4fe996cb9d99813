/* A product with a transposed operand.
 *
 * tags: products
 * tiny: 4x4x4 9x7x10
 * skinny: 3x700x700 700x3x700 700x700x3 12x2100x2100
 * ordinary: 30x35x33 110x130x120
 * powers: 64x64x64 256x256x256
 * main: 450x500x470
 * optimize: 1501x1501x1501
 * tiles: 1200x1200x1200
 */
void kernel(int m, int n, int p, const double a[restrict m][p], const double b[restrict n][p],
            double c[restrict m][n])
{
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[j][k];
}
