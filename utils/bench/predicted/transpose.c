/* A transpose whose power-of-two rows send a whole column to one set. */
#ifndef N
#define N 1024
#endif

double from[N][N], to[N][N];

void kernel_transpose(void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      to[j][i] = from[i][j];
}
