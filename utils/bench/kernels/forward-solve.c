/* Forward substitution for one right-hand side.
 *
 * tags: solvers
 * dominant: lower
 * tiny: 4 9
 * ordinary: 45 140 520 1400
 * powers: 64 1024
 * main: 3700
 */
void kernel(int n, const double lower[n][n], const double *side /* [n] */, double *x /* [n] */)
{
  for (int i = 0; i < n; i++) {
    double rest = side[i];
    for (int k = 0; k < i; k++)
      rest -= lower[i][k] * x[k];
    x[i] = rest / lower[i][i];
  }
}
