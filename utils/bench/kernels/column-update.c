/* An update that walks down columns, and notes in a scalar a value that is seldom there.
 *
 * tags: vectors
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 40x45 150x160 700x750
 * powers: 256x256 1024x1024
 * main: 1900x2100
 */
void kernel(int m, int n, const double rate[m][n], double level[m][n], double noted[1])
{
  double last = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      level[i][j] += 0.5 * rate[i][j];
      if (i > j + n)
        last = level[i][j];
    }
  noted[0] = last;
}
