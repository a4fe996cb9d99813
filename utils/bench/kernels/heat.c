/* A seven-point stencil in three dimensions.
 *
 * extrapolate: 17 22 29 58
 */
#include "../drivers/program.h"

static double run(long n, int rounds)
{
  double *from = zeroed(n * n * n, sizeof *from), *to = zeroed(n * n * n, sizeof *to);
  for (long i = 0; i < n * n * n; i++)
    from[i] = to[i] = i % 11;
  for (int step = 0; step < 8 * rounds; step++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        for (long k = 1; k < n - 1; k++) {
          long at = (i * n + j) * n + k;
          to[at] = (from[at - n * n] + from[at - n] + from[at - 1] + from[at] + from[at + 1] +
                    from[at + n] + from[at + n * n]) /
                   7;
        }
    double *swapped = from;
    from = to;
    to = swapped;
  }
  return from[n * n + n + 1];
}
