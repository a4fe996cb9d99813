/* Back substitution in place, for several right-hand sides.
 *
 * tags: solvers drifts held-out
 * dominant: upper
 * tiny: 4x4 9x7
 * skinny: 3x20000 1500x2
 * ordinary: 35x33 140x130
 * powers: 64x64 256x256
 * main: 650x450
 * predict: 317x45
 */
void kernel(int n, int sides, const double upper[n][n], double x[sides][n])
{
  for (int s = 0; s < sides; s++)
    for (int i = n - 1; i >= 0; i--) {
      for (int j = i + 1; j < n; j++)
        x[s][i] -= upper[i][j] * x[s][j];
      x[s][i] /= upper[i][i];
    }
}
