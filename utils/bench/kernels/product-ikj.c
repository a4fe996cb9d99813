/* A product that already walks along rows, on arrays that may overlap.
 *
 * tags: products
 * tiny: 4x4x4 9x7x10
 * skinny: 3x700x700 700x3x700 700x700x3 24x2100x2100
 * ordinary: 30x35x33 110x130x120
 * powers: 64x64x64 512x512x512
 * main: 600x650x620
 * predict: 211x263x307
 */
void kernel(int m, int n, int p, const double a[m][p], const double b[p][n], double c[m][n])
{
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
