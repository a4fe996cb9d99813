/* A residual, its scaling by a diagonal, and the correction that follows.
 *
 * tags: sequences held-out
 * tiny: 4x4 9x7
 * skinny: 4x20000 20000x4
 * ordinary: 35x38 140x150 600x650
 * powers: 64x64 512x512
 * main: 1900x2100
 */
void kernel(int m, int n, const float load[m][n], const float diagonal[m][n], float r[m][n],
            float u[m][n])
{
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++)
      r[i][j] = load[i][j] + u[i - 1][j] + u[i][j - 1] - 5 * u[i][j] + u[i][j + 1] + u[i + 1][j];
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++)
      r[i][j] *= diagonal[i][j];
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++)
      u[i][j] += 0.1F * r[i][j];
}
