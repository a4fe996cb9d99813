/* Right-looking LU factorisation without pivoting. */
#ifndef N
#define N 331
#endif

double A[N][N];

void kernel_factorisation(void)
{
  for (int k = 0; k < N; k++)
    for (int i = k + 1; i < N; i++) {
      A[i][k] /= A[k][k];
      for (int j = k + 1; j < N; j++)
        A[i][j] -= A[i][k] * A[k][j];
    }
}
