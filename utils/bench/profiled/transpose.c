/* Columns whose lines crowd into few sets. */
#include "common.h"

enum { N = 1024 };

static double work(int rounds)
{
  double (*a)[N] = filled(N * N), (*b)[N] = filled(N * N);
  for (int step = 0; step < 16 * rounds; step++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        a[i][j] += b[j][i];
  return a[below(N)][below(N)];
}
