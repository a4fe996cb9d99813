/* Relaxation in place, where each point waits for the one before.
 *
 * tags: stencils
 * tiny: 2x4x4 3x9x7
 * skinny: 1x700x700 10x4x20000 10x20000x4
 * ordinary: 20x50x55 20x210x220 10x700x750
 * powers: 16x64x64 8x1024x1024
 * main: 8x1500x1600
 * optimize: 40x1501x1501
 */
void kernel(int steps, int m, int n, double u[restrict m][n])
{
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
}
