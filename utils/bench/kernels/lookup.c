/* A stream of values, each scaled by an entry from a distant place in a table.
 *
 * tags: corun
 */
enum { TURNS = 36, SIZE = 12288, STRIDE = 96 };
double table[SIZE / STRIDE][STRIDE], values[TURNS][STRIDE][SIZE / STRIDE];

void kernel(void)
{
  for (int turn = 0; turn < TURNS; turn++)
    for (int j = 0; j < 8; j++)
      for (int k = 0; k < STRIDE; k += 8)
        for (int i = 0; i < SIZE / STRIDE; i++)
          values[turn][k + j][i] = table[i][k + j];
}
