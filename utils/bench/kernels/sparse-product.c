/* A sparse matrix, with columns chosen at random, times a vector.
 *
 * profiler: 200000
 */
#include "../drivers/program.h"

enum { ROW_LENGTH = 12 };

static double run(long n, int rounds)
{
  double *values = filled(n * ROW_LENGTH), *x = filled(n), *y = filled(n);
  int *columns = malloc(sizeof(int) * n * ROW_LENGTH);
  for (int k = 0; k < n * ROW_LENGTH; k++)
    columns[k] = below(n);
  for (int step = 0; step < 10 * rounds; step++)
    for (int row = 0; row < n; row++) {
      double sum = 0;
      for (int k = row * ROW_LENGTH; k < (row + 1) * ROW_LENGTH; k++)
        sum += values[k] * x[columns[k]];
      y[row] += sum;
    }
  return y[below(n)];
}
