/* A product whose second factor is walked by columns, and almost fills the cache. */
enum { M = 40, N = 9, K = 2350 };
double a[M][K], b[K][N], c[M][N];

void kernel(void)
{
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        c[i][j] += a[i][k] * b[k][j];
}
