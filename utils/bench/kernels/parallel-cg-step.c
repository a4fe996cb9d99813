/* A step of conjugate gradients on a tridiagonal matrix. The tiny factors keep repeated steps from
 * converging to subnormal numbers.
 *
 * tags: time
 */
void kernel(int n, double x[restrict n], double r[restrict n], double p[restrict n],
            double q[restrict n])
{
  double pq = 1, rr = 0;
#pragma omp parallel for simd
  for (int i = 1; i < n - 1; i++)
    q[i] = (4 * p[i]) - p[i - 1] - p[i + 1];
#pragma omp parallel for simd reduction(+ : pq)
  for (int i = 0; i < n; i++)
    pq += p[i] * q[i];
  double alpha = 1e-9 / pq;
#pragma omp parallel for simd reduction(+ : rr)
  for (int i = 0; i < n; i++) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    rr += r[i] * r[i];
  }
  double beta = 1e-9 * rr / n;
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    p[i] = r[i] + (beta * p[i]);
}
