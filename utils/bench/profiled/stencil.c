/* Relaxation between two grids. */
#include "common.h"

enum { N = 1000 };

static void relax(double (*from)[N], double (*to)[N])
{
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = (from[i - 1][j] + from[i][j - 1] + from[i][j + 1] + from[i + 1][j]) / 4;
}

static double work(int rounds)
{
  double (*u)[N] = filled(N * N), (*v)[N] = filled(N * N);
  for (int step = 0; step < 10 * rounds; step++) {
    relax(u, v);
    relax(v, u);
  }
  return u[below(N)][below(N)];
}
