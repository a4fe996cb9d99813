/* Irregular: ranking a graph whose links favour a few nodes.
 *
 * extrapolate: 3000 6000 12000 96000
 */
#include "../drivers/program.h"

static double run(long n, int rounds)
{
  int *starts = zeroed(n + 1, sizeof *starts), *links = zeroed(16 * n, sizeof *links), count = 0;
  double *rank = zeroed(n, sizeof *rank), *next = zeroed(n, sizeof *next);
  for (long node = 0; node < n; node++) {
    for (int degree = 1 + noise(~node) % 15; degree; degree--, count++) {
      double uniform = (noise(count) >> 11) * 0x1p-53;
      links[count] = (int)(n * uniform * uniform);
    }
    starts[node + 1] = count;
    rank[node] = 1;
  }
  for (int round = 0; round < 5 * rounds; round++) {
    for (long node = 0; node < n; node++) {
      double share = rank[node] / (starts[node + 1] - starts[node]);
      for (int link = starts[node], end = starts[node + 1]; link < end; link++)
        next[links[link]] += share;
    }
    for (long node = 0; node < n; node++) {
      rank[node] = 0.15 + 0.85 * next[node];
      next[node] = 0;
    }
  }
  return rank[0];
}
