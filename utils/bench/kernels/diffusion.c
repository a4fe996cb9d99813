/* A 3-D stencil with a coefficient for each point and direction.
 *
 * tags: partition
 */
enum { PLANES = 50, N = 75 };
double u[PLANES][N][N], next[PLANES][N][N], cx[PLANES][N][N], cy[PLANES][N][N], cz[PLANES][N][N];

void kernel(void)
{
  for (int i = 1; i < PLANES - 1; i++)
    for (int j = 1; j < N - 1; j++)
      for (int k = 1; k < N - 1; k++)
        next[i][j][k] = u[i][j][k] + cx[i][j][k] * (u[i][j][k - 1] + u[i][j][k + 1]) +
                        cy[i][j][k] * (u[i][j - 1][k] + u[i][j + 1][k]) +
                        cz[i][j][k] * (u[i - 1][j][k] + u[i + 1][j][k]);
}
