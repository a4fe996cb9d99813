/* A three-point stencil, there and back.
 *
 * tags: time
 */
void kernel(int n, double a[restrict n], double b[restrict n])
{
#pragma omp parallel for simd
  for (int i = 1; i < n - 1; i++)
    b[i] = (a[i - 1] + a[i] + a[i + 1]) * (1.0 / 3);
#pragma omp parallel for simd
  for (int i = 1; i < n - 1; i++)
    a[i] = (b[i - 1] + b[i] + b[i + 1]) * (1.0 / 3);
}
