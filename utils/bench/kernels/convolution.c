/* A convolution layer of floats.
 *
 * tags: convolutions
 * tiny: 3x2x2 7x3x3
 * skinny: 3x96x3 300x1x5 60x32x1
 * ordinary: 18x6x3 56x16x3 30x12x7
 * powers: 32x16x4 64x32x2
 * main: 90x24x5
 * optimize: 130x48x5
 * predict: 115x6x5
 */
void kernel(int n, int channels, int taps, float out[restrict channels][n][n],
            const float in[restrict channels][n + taps][n + taps],
            const float weight[restrict channels][channels][taps][taps])
{
  for (int o = 0; o < channels; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        for (int c = 0; c < channels; c++)
          for (int p = 0; p < taps; p++)
            for (int q = 0; q < taps; q++)
              out[o][y][x] += weight[o][c][p][q] * in[c][y + p][x + q];
}
