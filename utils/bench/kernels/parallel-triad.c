/* The sum of a vector and a multiple of another.
 *
 * tags: time
 */
void kernel(int n, const double x[restrict n], const double y[restrict n], double z[restrict n])
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    z[i] = x[i] + (3 * y[i]);
}
