/* A reversal: the second loop reads what the other thread wrote in the first.
 *
 * tags: time
 */
void kernel(int n, double a[restrict n], double b[restrict n])
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    a[i] = 0.5 * b[i];
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    b[i] = 1 + a[n - 1 - i];
}
