/* Gains at all but the smallest sizes.
 *
 * main: 150
 */
void kernel(int n, const double a[restrict n][n], double c[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
}
