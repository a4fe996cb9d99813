/* An alternating-direction implicit step: tridiagonal solves along the rows, then down the columns.
 *
 * tags: sequences memory-bound
 * optimize: 3604
 * traffic: 901
 */
void kernel(int n, double u[restrict n][n], const double coupling[restrict n][n],
            double pivot[restrict n][n])
{
  for (int i = 0; i < n; i++)
    pivot[i][0] = 0.25;
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) {
      pivot[i][j] = 1 / (4 - coupling[i][j] * coupling[i][j] * pivot[i][j - 1]);
      u[i][j] += coupling[i][j] * pivot[i][j - 1] * u[i][j - 1];
    }
  for (int i = 0; i < n; i++)
    u[i][n - 1] *= pivot[i][n - 1];
  for (int i = 0; i < n; i++)
    for (int j = n - 2; j >= 0; j--)
      u[i][j] = (u[i][j] + coupling[i][j + 1] * u[i][j + 1]) * pivot[i][j];

  for (int j = 0; j < n; j++)
    pivot[0][j] = 0.25;
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) {
      pivot[i][j] = 1 / (4 - coupling[i][j] * coupling[i][j] * pivot[i - 1][j]);
      u[i][j] += coupling[i][j] * pivot[i - 1][j] * u[i - 1][j];
    }
  for (int j = 0; j < n; j++)
    u[n - 1][j] *= pivot[n - 1][j];
  for (int i = n - 2; i >= 0; i--)
    for (int j = 0; j < n; j++)
      u[i][j] = (u[i][j] + coupling[i + 1][j] * u[i + 1][j]) * pivot[i][j];
}
