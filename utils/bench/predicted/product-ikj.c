/* A matrix product that walks along rows. */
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

void kernel_product_ikj(void)
{
  for (int i = 0; i < M; i++)
    for (int k = 0; k < K; k++)
      for (int j = 0; j < N; j++)
        C[i][j] += A[i][k] * B[k][j];
}
