/* Sweeps over a matrix by columns, and a gather. The size is N. */
#include <stdio.h>

static _Alignas(64) double matrix[N][N];

int main(void)
{
  double sum = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++)
        sum += matrix[i][j]++; /* <b>& */
  unsigned long long state = 1;
  for (int i = 0; i < N * N; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    sum += matrix[(state >> 20) % N][(state >> 42) % N];
  }
  printf("%g\n", sum);
}
