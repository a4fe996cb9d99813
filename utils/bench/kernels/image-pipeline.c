/* Edges of an image: gamma, a separable blur, gradients and a threshold, through scratch planes.
 *
 * tags: sequences layouts scratch memory-bound
 * tiny: 6x6 11x9
 * skinny: 6x6000 4400x6
 * ordinary: 35x40 130x150 600x800
 * powers: 64x64 1024x1024
 * main: 1500x2100
 * optimize: 4500x6100
 * traffic: 1125x1525
 */
enum { ROWS = 4500, COLUMNS = 6100 };
static float linear[ROWS][COLUMNS], across[ROWS][COLUMNS], blurred[ROWS][COLUMNS];
static float slope[ROWS][COLUMNS];

void kernel(int rows, int columns, const float image[restrict rows][columns],
            float edges[restrict rows][columns])
{
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      linear[y][x] = image[y][x] * (0.3F + 0.7F * image[y][x]);
  for (int y = 0; y < rows; y++)
    for (int x = 1; x < columns - 1; x++)
      across[y][x] = (linear[y][x - 1] + 2 * linear[y][x] + linear[y][x + 1]) / 4;
  for (int y = 1; y < rows - 1; y++)
    for (int x = 1; x < columns - 1; x++)
      blurred[y][x] = (across[y - 1][x] + 2 * across[y][x] + across[y + 1][x]) / 4;
  for (int y = 2; y < rows - 2; y++)
    for (int x = 2; x < columns - 2; x++) {
      float dx = blurred[y][x + 1] - blurred[y][x - 1];
      float dy = blurred[y + 1][x] - blurred[y - 1][x];
      slope[y][x] = dx * dx + dy * dy;
    }
  for (int y = 2; y < rows - 2; y++)
    for (int x = 2; x < columns - 2; x++)
      edges[y][x] = slope[y][x] > 0.01F ? slope[y][x] : 0;
}
