/* One step of the shallow-water equations on a staggered grid between walls. The caller owns every
 * array, so the fluxes must be stored too.
 *
 * tags: sequences drifts memory-bound
 * tiny: 4x4 9x7
 * skinny: 4x20000 20000x4
 * ordinary: 22x25 90x95 400x430
 * powers: 64x64 512x512
 * main: 1250x1350
 * optimize: 3004x3004
 * traffic: 751x751
 */
void kernel(int m, int n, double h[restrict m][n], double u[restrict m][n], double v[restrict m][n],
            double east[restrict m][n], double north[restrict m][n], double head[restrict m][n])
{
  const double dt = 0.01;
  for (int i = 0; i < m; i++)
    for (int j = 1; j < n; j++)
      east[i][j] = 0.5 * (h[i][j] + h[i][j - 1]) * u[i][j];
  for (int i = 1; i < m; i++)
    for (int j = 0; j < n; j++)
      north[i][j] = 0.5 * (h[i][j] + h[i - 1][j]) * v[i][j];
  for (int i = 0; i < m; i++)
    east[i][0] = 0;
  for (int j = 0; j < n; j++)
    north[0][j] = 0;
  for (int i = 0; i < m - 1; i++)
    for (int j = 0; j < n - 1; j++)
      h[i][j] -= dt * (east[i][j + 1] - east[i][j] + north[i + 1][j] - north[i][j]);
  for (int i = 0; i < m - 1; i++)
    for (int j = 0; j < n - 1; j++)
      head[i][j] = 9.81 * h[i][j] + 0.25 * (u[i][j] * u[i][j] + u[i][j + 1] * u[i][j + 1] +
                                            v[i][j] * v[i][j] + v[i + 1][j] * v[i + 1][j]);
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      u[i][j] -= dt * (head[i][j] - head[i][j - 1]);
      v[i][j] -= dt * (head[i][j] - head[i - 1][j]);
    }
}
