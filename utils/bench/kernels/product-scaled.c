/* A product of floats that is scaled and added to a share of the old result.
 *
 * tags: products held-out
 * tiny: 4x4x4 9x7x10
 * skinny: 3x700x700 700x3x700 700x700x3
 * ordinary: 40x45x43 150x170x160
 * powers: 64x64x64 512x512x512
 * main: 700x750x720
 */
void kernel(int m, int n, int p, const float *a /* [m * p] */, const float *b /* [p * n] */,
            float *c /* [m * n] */)
{
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] *= 0.5F;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += 1.5F * a[i * p + k] * b[k * n + j];
  }
}
