/* A matrix product that walks down columns. */
#include "common.h"

enum { N = 300 };

static double work(int rounds)
{
  double (*a)[N] = filled(N * N), (*b)[N] = filled(N * N), (*c)[N] = filled(N * N);
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++)
          c[i][j] += a[i][k] * b[k][j];
  return c[below(N)][below(N)];
}
