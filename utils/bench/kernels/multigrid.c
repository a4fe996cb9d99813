/* Five rows of each of three grids are reused, each grid twice as wide as the one before.
 *
 * tags: partition
 */
enum { H = 64, W = 4700 };
double coarse[H / 4][W / 4], middle[H / 2][W / 2], fine[H][W], sum[H][W];

#define ROW(g, y, x) (g[y][x - 2] + g[y][x - 1] + g[y][x] + g[y][x + 1] + g[y][x + 2])
#define NINE(g, y, x) (g[y - 2][x] + g[y - 1][x] + ROW(g, y, x) + g[y + 1][x] + g[y + 2][x])

void kernel(void)
{
  for (int y = 8; y < H - 8; y++)
    for (int x = 8; x < W - 8; x++)
      sum[y][x] = NINE(coarse, y / 4, x / 4) + NINE(middle, y / 2, x / 2) + NINE(fine, y, x);
}
