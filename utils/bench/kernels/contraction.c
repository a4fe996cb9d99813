/* A contraction of two four-dimensional tensors over two indices.
 *
 * tags: products
 * tiny: 2 3
 * ordinary: 6 11
 * powers: 8 16
 * main: 21
 * optimize: 33
 */
void kernel(int n, double C[restrict n][n][n][n], const double A[restrict n][n][n][n],
            const double B[restrict n][n][n][n])
{
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < n; c++)
        for (int d = 0; d < n; d++)
          for (int e = 0; e < n; e++)
            for (int f = 0; f < n; f++)
              C[a][b][c][d] += A[a][e][b][f] * B[f][c][e][d];
}
