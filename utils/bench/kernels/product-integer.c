/* A product of 16-bit integers, summed in 32 bits.
 *
 * tags: products held-out
 * tiny: 4x4x4 9x7x10
 * skinny: 3x700x700 700x3x700 700x700x3
 * ordinary: 50x55x53 190x210x200
 * powers: 64x64x64 256x256x256
 * main: 500x550x520
 */
void kernel(int m, int n, int p, const short a[m][p], const short b[p][n], unsigned c[m][n])
{
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}
