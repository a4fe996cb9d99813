/* A wave on a staggered line of floats, by leapfrog steps.
 *
 * tags: stencils held-out
 * tiny: 2x6 5x12
 * skinny: 1x300000 2x6000000 5000x8
 * ordinary: 50x3000 50x50000 40x800000
 * powers: 64x2048 32x65536
 * main: 16x7000000
 */
void kernel(int steps, int n, float pressure[n + 1], float speed[n])
{
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      speed[i] -= 0.4F * (pressure[i + 1] - pressure[i]);
    for (int i = 1; i < n; i++)
      pressure[i] -= 0.4F * (speed[i] - speed[i - 1]);
  }
}
