/* A smoother for Poisson's equation, which tests the colour of each point.
 *
 * tags: stencils
 * tiny: 2x4 3x7
 * skinny: 1x90 2000x4
 * ordinary: 10x12 10x30 8x90
 * powers: 8x32 4x128
 * main: 6x170
 */
void kernel(int steps, int n, double u[n][n][n], const double load[n][n][n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          if ((i + j + k) % 2 == 0)
            u[i][j][k] = 0.16 * (load[i][j][k] + u[i - 1][j][k] + u[i][j - 1][k] + u[i][j][k - 1] +
                                 u[i][j][k + 1] + u[i][j + 1][k] + u[i + 1][j][k]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          if ((i + j + k) % 2 == 1)
            u[i][j][k] = 0.16 * (load[i][j][k] + u[i - 1][j][k] + u[i][j - 1][k] + u[i][j][k - 1] +
                                 u[i][j][k + 1] + u[i][j + 1][k] + u[i + 1][j][k]);
  }
}
