/* Three long signals mixed into three others: the outer loops are tiny and fixed.
 *
 * tags: products
 * tiny: 3 10
 * ordinary: 500 9000 200000
 * powers: 512 65536
 * main: 1500000
 */
void kernel(int n, const double gain[3][3], const double in[3][n], double out[3][n])
{
  for (int to = 0; to < 3; to++)
    for (int from = 0; from < 3; from++)
      for (int i = 0; i < n; i++)
        out[to][i] += gain[to][from] * in[from][i];
}
