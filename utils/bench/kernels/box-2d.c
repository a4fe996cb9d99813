/* A blur of floats over 7 x 7 points, written out.
 *
 * tags: stencils held-out
 * tiny: 8x8 13x11
 * skinny: 8x20000 20000x8
 * ordinary: 55x60 210x230 720x1280
 * powers: 64x64 1024x1024
 * main: 2160x3000
 */
#define ROW(y)                                                                                     \
  in[y][x - 3] + in[y][x - 2] + in[y][x - 1] + in[y][x] + in[y][x + 1] + in[y][x + 2] + in[y][x + 3]

void kernel(int height, int width, const float in[height][width], float out[height][width])
{
  for (int y = 3; y < height - 3; y++)
    for (int x = 3; x < width - 3; x++)
      out[y][x] =
          (ROW(y - 3) + ROW(y - 2) + ROW(y - 1) + ROW(y) + ROW(y + 1) + ROW(y + 2) + ROW(y + 3)) /
          49;
}
