/* Work on a small block takes turns with a sweep over a large one.
 *
 * tags: corun
 */
enum { ROUNDS = 12, REPEATS = 20, SMALL = 1000, LARGE = 9000 };
double small[SMALL][8], large[LARGE][4];

void kernel(void)
{
  for (int round = 0; round < ROUNDS; round++) {
    for (int repeat = 0; repeat < REPEATS; repeat++)
      for (int i = 0; i < SMALL; i++)
        small[i][0] += repeat;
    for (int i = 0; i < LARGE; i++)
      large[i][0] += round;
  }
}
