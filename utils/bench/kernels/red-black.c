/* Relaxation of the red points and then the black ones, by strided loops.
 *
 * tags: stencils held-out
 * tiny: 2x4 3x9
 * skinny: 1x700 2000x5
 * ordinary: 20x55 20x220 20x750
 * powers: 16x64 16x1024
 * main: 10x2700
 * predict: 11x403
 */
void kernel(int steps, int n, double u[n][n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i += 2)
      for (int j = 1; j < n - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 2; i < n - 1; i += 2)
      for (int j = 2; j < n - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 1; i < n - 1; i += 2)
      for (int j = 2; j < n - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 2; i < n - 1; i += 2)
      for (int j = 1; j < n - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
  }
}
