/* Gauss-Seidel relaxation: the red points, then the black ones. */
#ifndef N
#define N 403
#endif
#ifndef STEPS
#define STEPS 11
#endif

double u[N][N];

void kernel_red_black(void)
{
  for (int t = 0; t < STEPS; t++) {
    for (int i = 1; i < N - 1; i += 2)
      for (int j = 1; j < N - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 2; i < N - 1; i += 2)
      for (int j = 2; j < N - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 1; i < N - 1; i += 2)
      for (int j = 2; j < N - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
    for (int i = 2; i < N - 1; i += 2)
      for (int j = 1; j < N - 1; j += 2)
        u[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 4;
  }
}
