/* A matrix product that walks one factor by columns. */
enum { M = 20, N = 133 };
double a[M][N], b[N][N], c[M][N];

void kernel(void)
{
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}
