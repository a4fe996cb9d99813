/* An out-of-place transpose.
 *
 * tags: transposes
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 40x45 150x160 700x750
 * powers: 64x64 256x256 1024x1024
 * main: 2100x2300
 * optimize: 4001x4001
 * predict: 1024x1024
 * corun: 1500x330
 */
void kernel(int m, int n, const double from[restrict m][n], double to[restrict n][m])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      to[j][i] = from[i][j];
}
