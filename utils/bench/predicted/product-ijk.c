/* A matrix product that walks down the columns of B. */
#ifndef M
#define M 211
#endif
#ifndef N
#define N 263
#endif
#ifndef K
#define K 307
#endif

double A[M][K], B[K][N], C[M][N];

void kernel_product_ijk(void)
{
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        C[i][j] += A[i][k] * B[k][j];
}
