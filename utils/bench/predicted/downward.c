/* Sweeps that turn round, so that each starts on what the last left in the cache. */
#ifndef M
#define M 283
#endif
#ifndef N
#define N 359
#endif
#ifndef STEPS
#define STEPS 13
#endif

double a[M][N], scale[N];

void kernel_downward(void)
{
  for (int t = 0; t < STEPS; t++) {
    for (int i = 1; i < M; i++)
      for (int j = 0; j < N; j++)
        a[i][j] -= scale[j] * a[i - 1][j];
    for (int i = M - 2; i >= 0; i--)
      for (int j = N - 1; j >= 0; j--)
        a[i][j] -= scale[j] * a[i + 1][j];
  }
}
