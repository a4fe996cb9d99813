/* Column sums of floats, with weights and totals of other widths, and a division by them.
 *
 * tags: vectors
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 70x75 290x310 1300x1400
 * powers: 256x256 1024x1024
 * main: 3100x3300
 * predict: 1009x773
 */
void kernel(int m, int n, const float sample[m][n], const unsigned short weight[m], double total[n],
            float share[m][n])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      total[j] += weight[i] * sample[i][j];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      share[i][j] = sample[i][j] / total[j];
}
