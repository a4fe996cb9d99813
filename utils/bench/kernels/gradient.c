/* Steps of conjugate gradients on a band matrix, with the scalars fixed.
 *
 * tags: partition
 */
enum { STEPS = 16, N = 6100, BAND = 7 };
double band[N][BAND], p[N + BAND], q[N], r[N], x[N];

void kernel(void)
{
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < N; i++) {
      q[i] = 0;
      for (int d = 0; d < BAND; d++)
        q[i] += band[i][d] * p[i + d];
    }
    for (int i = 0; i < N; i++) {
      x[i] += 0.25 * p[i + BAND / 2];
      r[i] -= 0.25 * q[i];
    }
    for (int i = 0; i < N; i++)
      p[i + BAND / 2] = r[i] + 0.5 * p[i + BAND / 2];
  }
}
