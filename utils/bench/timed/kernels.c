/* Loops that memory bounds. Each takes a size and up to four arrays of doubles. */

void dot(int n, const double *restrict x, const double *restrict y, double *restrict result)
{
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  result[0] = sum;
}

/* Without "simd", each addition waits for the one before. */
void ordered_dot(int n, const double *restrict x, const double *restrict y, double *restrict result)
{
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  result[0] = sum;
}

void daxpy(int n, const double *restrict x, double *restrict y)
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    y[i] += 0.001 * x[i];
}

void triad(int n, const double *restrict x, const double *restrict y, double *restrict z)
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    z[i] = x[i] + (3 * y[i]);
}

void stencil_1d(int n, double *restrict a, double *restrict b)
{
#pragma omp parallel for simd
  for (int i = 1; i < n - 1; i++)
    b[i] = (a[i - 1] + a[i] + a[i + 1]) * (1.0 / 3);
#pragma omp parallel for simd
  for (int i = 1; i < n - 1; i++)
    a[i] = (b[i - 1] + b[i] + b[i + 1]) * (1.0 / 3);
}

void stencil_2d(int n, const double a[restrict n][n], double b[restrict n][n])
{
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = 0.2 * (a[i - 1][j] + a[i][j - 1] + a[i][j] + a[i][j + 1] + a[i + 1][j]);
}

/* A step of conjugate gradients on a tridiagonal matrix. The tiny factors keep repeated steps from
 * converging to subnormal numbers. */
void cg_step(int n, double *restrict x, double *restrict r, double *restrict p, double *restrict q)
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

/* The second loop reads what the other thread wrote in the first. */
void reverse(int n, double *restrict a, double *restrict b)
{
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    a[i] = 0.5 * b[i];
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    b[i] = 1 + a[n - 1 - i];
}
