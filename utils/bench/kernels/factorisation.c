/* Right-looking LU factorisation without pivoting.
 *
 * tags: solvers drifts
 * dominant: a
 * tiny: 4 9
 * ordinary: 50 210 450
 * powers: 64 512
 * main: 950
 * predict: 331
 */
void kernel(int n, double a[n][n])
{
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}
