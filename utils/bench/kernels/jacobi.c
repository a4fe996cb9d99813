/* Relaxation between two grids.
 *
 * tags: stencils
 * tiny: 2x4x4 3x9x7
 * skinny: 1x700x700 20x4x20000 20x20000x4
 * ordinary: 20x40x45 20x150x160 20x700x750
 * powers: 16x64x64 16x1024x1024
 * main: 12x1900x2100
 * optimize: 40x3001x3001
 */
void kernel(int steps, int m, int n, double u[restrict m][n], double v[restrict m][n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = (v[i - 1][j] + v[i][j - 1] + v[i][j + 1] + v[i + 1][j]) / 4;
  }
}
