/* A matrix product in 32-wide tiles, with ragged edges.
 *
 * tags: products
 * predict: 211x263x307
 */
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int m, int n, int p, const double a[m][p], const double b[p][n], double c[m][n])
{
  for (int ii = 0; ii < m; ii += 32)
    for (int kk = 0; kk < p; kk += 32)
      for (int jj = 0; jj < n; jj += 32)
        for (int i = ii; i < MIN(ii + 32, m); i++)
          for (int k = kk; k < MIN(kk + 32, p); k++)
            for (int j = jj; j < MIN(jj + 32, n); j++)
              c[i][j] += a[i][k] * b[k][j];
}
