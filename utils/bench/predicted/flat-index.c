/* A product with a transposed operand, on flat arrays. */
#ifndef M
#define M 173
#endif
#ifndef N
#define N 229
#endif
#ifndef K
#define K 401
#endif

double a[M * K], b[N * K], c[M * N];

void kernel_flat_index(void)
{
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < K; k++)
        sum += a[i * K + k] * b[j * K + k];
      c[i * N + j] = sum;
    }
}
