/* Two grids that fit in the cache together, with little to spare.
 *
 * tags: corun
 */
enum { STEPS = 12, N = 101 };
double a[N][N], b[N][N];

void kernel(void)
{
  for (int step = 0; step < STEPS; step++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        a[i][j] = b[i][j];
  }
}
