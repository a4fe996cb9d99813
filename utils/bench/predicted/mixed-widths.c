/* Column sums of floats, with weights and totals of other widths. */
#ifndef M
#define M 1009
#endif
#ifndef N
#define N 773
#endif

float sample[M][N];
short weight[M];
double total[N];

void kernel_mixed_widths(void)
{
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++)
      total[j] += weight[i] * sample[i][j];
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      sample[i][j] /= total[j];
}
