/* Sums down the columns that an index names, in a table whose rows are a power of two long.
 *
 * tags: layouts held-out not-affine
 * tiny: 4x4 9x7
 * skinny: 3x20000 1000x3
 * ordinary: 60x300 300x1000
 * powers: 256x1024
 * main: 1000x4000
 */
enum { ROWS = 1024, COLUMNS = 256 };
static double table[ROWS][COLUMNS];

void kernel(int rows, int n, const unsigned char column[n], double sums[n])
{
  for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int i = 0; i < rows; i++)
      sum += table[i][column[j]];
    sums[j] = sum;
  }
}

void prepare(int rows, int n, const unsigned char *column, double *sums)
{
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < COLUMNS; j++)
      table[i][j] = i % 7 + j % 11;
}
