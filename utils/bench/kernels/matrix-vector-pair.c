/* Two long vectors are reused while two matrices stream past.
 *
 * tags: partition
 */
enum { ROWS = 90, COLUMNS = 9000 };
double a[ROWS][COLUMNS], b[ROWS][COLUMNS], x[COLUMNS], z[COLUMNS], y[ROWS];

void kernel(void)
{
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      y[i] += a[i][j] * x[j] + b[i][j] * z[j];
}
