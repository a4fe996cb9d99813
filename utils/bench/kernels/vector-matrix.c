/* A vector times a matrix, a column at a time.
 *
 * tags: vectors held-out
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 50x55 210x220 900x1000
 * powers: 256x256 1024x1024
 * main: 2700x2900
 */
void kernel(int m, int n, const double a[m][n], const double x[m], double y[n])
{
  for (int j = 0; j < n; j++) {
    double dot = 0;
    for (int i = 0; i < m; i++)
      dot += x[i] * a[i][j];
    y[j] = dot;
  }
}
