/* One access a line, again and again over most of the cache.
 *
 * tags: corun
 */
enum { TURNS = 400, N = 2100 };
double records[N][8];

void kernel(void)
{
  for (int turn = 0; turn < TURNS; turn++)
    for (int i = 0; i < N; i++)
      records[i][0] = turn;
}
