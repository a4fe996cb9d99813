/* Two-dimensional Jacobi relaxation, each sweep in 32-wide tiles. */
#ifndef N
#define N 301
#endif
#ifndef STEPS
#define STEPS 21
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))

double u[N][N], v[N][N];

void kernel_jacobi_tiled(void)
{
  for (int t = 0; t < STEPS; t++) {
    for (int ii = 1; ii < N - 1; ii += 32)
      for (int jj = 1; jj < N - 1; jj += 32)
        for (int i = ii; i < MIN(ii + 32, N - 1); i++)
          for (int j = jj; j < MIN(jj + 32, N - 1); j++)
            v[i][j] = (u[i - 1][j] + u[i][j - 1] + u[i][j] + u[i][j + 1] + u[i + 1][j]) / 5;
    for (int ii = 1; ii < N - 1; ii += 32)
      for (int jj = 1; jj < N - 1; jj += 32)
        for (int i = ii; i < MIN(ii + 32, N - 1); i++)
          for (int j = jj; j < MIN(jj + 32, N - 1); j++)
            u[i][j] = (v[i - 1][j] + v[i][j - 1] + v[i][j] + v[i][j + 1] + v[i + 1][j]) / 5;
  }
}
