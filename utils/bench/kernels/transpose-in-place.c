/* A square of floats, transposed by swaps.
 *
 * tags: transposes held-out
 * tiny: 4 9
 * ordinary: 75 310 1400
 * powers: 64 512 2048
 * main: 3900
 */
void kernel(int n, float a[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      float kept = a[i][j];
      a[i][j] = a[j][i];
      a[j][i] = kept;
    }
}
