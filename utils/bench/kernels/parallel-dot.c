/* A dot product.
 *
 * tags: time
 */
void kernel(int n, const double x[restrict n], const double y[restrict n],
            double result[restrict 1])
{
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  result[0] = sum;
}
