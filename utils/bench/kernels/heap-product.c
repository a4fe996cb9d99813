/* A matrix product in i-j-k order.
 *
 * extrapolate: 30 42 60 170
 * profiler: 300
 */
#include "../drivers/program.h"

static double run(long n, int rounds)
{
  double *a = zeroed(n * n, sizeof *a), *b = zeroed(n * n, sizeof *b),
         *c = zeroed(n * n, sizeof *c);
  for (long i = 0; i < n * n; i++) {
    a[i] = i % 5;
    b[i] = i % 7;
  }
  while (rounds--)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        for (long k = 0; k < n; k++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
  return c[n * n - 1];
}
