/* A sparse matrix, with columns chosen at random, times a vector. */
#include "common.h"

enum { ROWS = 200000, ROW_LENGTH = 12 };

static double work(int rounds)
{
  double *values = filled(ROWS * ROW_LENGTH), *x = filled(ROWS), *y = filled(ROWS);
  int *columns = malloc(sizeof(int) * ROWS * ROW_LENGTH);
  for (int k = 0; k < ROWS * ROW_LENGTH; k++)
    columns[k] = below(ROWS);
  for (int step = 0; step < 10 * rounds; step++)
    for (int row = 0; row < ROWS; row++) {
      double sum = 0;
      for (int k = row * ROW_LENGTH; k < (row + 1) * ROW_LENGTH; k++)
        sum += values[k] * x[columns[k]];
      y[row] += sum;
    }
  return y[below(ROWS)];
}
