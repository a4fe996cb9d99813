/* A product that packs its tiles, in a C99 inline function. NAME is its caller's name. */
inline __attribute__((always_inline)) void product(int n, double c[n][n], double a[n][n],
                                                   double b[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void NAME(int n, double c[n][n], double a[n][n], double b[n][n])
{
  product(n, c, a, b);
}
