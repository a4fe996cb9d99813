/* An image under a square filter of any size.
 *
 * tags: convolutions held-out
 * tiny: 4x4x2 9x7x3
 * skinny: 3x20000x5 20000x3x5 500x500x2
 * ordinary: 35x40x3 150x160x7 300x320x15
 * powers: 64x64x4 512x512x8
 * main: 1500x2000x5
 */
void kernel(int height, int width, int taps, const double in[height + taps][width + taps],
            const double filter[taps][taps], double out[height][width])
{
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      double sum = 0;
      for (int p = 0; p < taps; p++)
        for (int q = 0; q < taps; q++)
          sum += filter[p][q] * in[y + p][x + q];
      out[y][x] = sum;
    }
}
