/* A matrix product in 32-wide tiles, with ragged edges. */
#ifndef M
#define M 211
#endif
#ifndef N
#define N 263
#endif
#ifndef K
#define K 307
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))

double A[M][K], B[K][N], C[M][N];

void kernel_product_tiled(void)
{
  for (int ii = 0; ii < M; ii += 32)
    for (int kk = 0; kk < K; kk += 32)
      for (int jj = 0; jj < N; jj += 32)
        for (int i = ii; i < MIN(ii + 32, M); i++)
          for (int k = kk; k < MIN(kk + 32, K); k++)
            for (int j = jj; j < MIN(jj + 32, N); j++)
              C[i][j] += A[i][k] * B[k][j];
}
