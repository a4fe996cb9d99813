/* The pull on each particle of a partner that an index names.
 *
 * tags: layouts memory-bound
 * tiny: 3 10
 * ordinary: 600 10000 250000
 * powers: 1024 65536
 * main: 1800000
 * optimize: 8000000
 * traffic: 500000
 */
enum { MOST = 8000000 };
static double x[MOST], y[MOST], z[MOST], mass[MOST];
static int partner[MOST];

void kernel(int n, double *restrict energy /* [n] */)
{
  for (int i = 0; i < n; i++) {
    double dx = x[partner[i]] - x[i], dy = y[partner[i]] - y[i], dz = z[partner[i]] - z[i];
    energy[i] = mass[i] * mass[partner[i]] / (dx * dx + dy * dy + dz * dz + 0.01);
  }
}

void prepare(int n, double *noise)
{
  unsigned long long state = 1;
  for (int i = 0; i < n; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    x[i] = noise[i];
    y[i] = i % 13;
    z[i] = i % 17;
    mass[i] = 1 + i % 3;
    partner[i] = (int)((state >> 32) * n >> 32);
  }
}
