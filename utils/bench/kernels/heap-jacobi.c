/* Relaxation between two grids.
 *
 * profiler: 1000
 */
#include "../drivers/program.h"

static void relax(long n, double (*from)[n], double (*to)[n])
{
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i][j] = (from[i - 1][j] + from[i][j - 1] + from[i][j + 1] + from[i + 1][j]) / 4;
}

static double run(long n, int rounds)
{
  double (*u)[n] = filled(n * n), (*v)[n] = filled(n * n);
  for (int step = 0; step < 10 * rounds; step++) {
    relax(n, u, v);
    relax(n, v, u);
  }
  return u[below(n)][below(n)];
}
