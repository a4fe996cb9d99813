/* All pairs of records: reuses at every distance up to more than the cache.
 *
 * tags: corun
 */
enum { N = 3700 };
double records[N][8], sums[N];

void kernel(void)
{
  for (int i = 0; i < N; i += 8) {
    double sum = 0;
    for (int j = 0; j < i; j++)
      sum += records[j][0];
    sums[i] = sum;
  }
}
