/* A symmetric rank-k update of an upper triangle of floats.
 *
 * tags: products held-out
 * tiny: 4x4 9x7
 * skinny: 3x20000 900x3
 * ordinary: 45x43 170x160
 * powers: 64x64 256x256
 * main: 650x620
 */
void kernel(int n, int p, const float a[n][p], float c[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i][j] -= a[i][k] * a[j][k];
}
