/* A multiple of one vector, added to another.
 *
 * tags: time
 */
void kernel(int n, const double x[restrict n], double y[restrict n])
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    y[i] += 0.001 * x[i];
}
