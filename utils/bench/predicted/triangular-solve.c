/* Back substitution for several right-hand sides. */
#ifndef N
#define N 317
#endif
#ifndef SIDES
#define SIDES 45
#endif

double U[N][N], X[SIDES][N];

void kernel_triangular_solve(void)
{
  for (int s = 0; s < SIDES; s++)
    for (int i = N - 1; i >= 0; i--) {
      for (int j = i + 1; j < N; j++)
        X[s][i] -= U[i][j] * X[s][j];
      X[s][i] /= U[i][i];
    }
}
