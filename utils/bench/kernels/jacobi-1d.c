/* Diffusion along a rod, between two arrays.
 *
 * tags: stencils
 * tiny: 2x6 5x12
 * skinny: 1x300000 2x3000000 5000x8
 * ordinary: 50x1500 50x25000 40x400000
 * powers: 64x2048 32x65536
 * main: 16x3500000
 */
void kernel(int steps, int n, double *u /* [n] */, double *v /* [n] */)
{
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.5 * v[i] + 0.25 * (v[i - 1] + v[i + 1]);
  }
}
