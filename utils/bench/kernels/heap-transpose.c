/* Columns whose lines crowd into few sets.
 *
 * profiler: 1024
 */
#include "../drivers/program.h"

static double run(long n, int rounds)
{
  double (*a)[n] = filled(n * n), (*b)[n] = filled(n * n);
  for (int step = 0; step < 16 * rounds; step++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] += b[j][i];
  return a[below(n)][below(n)];
}
