/* A convolution layer with a fixed window, summed in a local variable.
 *
 * tags: convolutions
 * optimize: 112x64
 */
void kernel(int n, int channels, float out[restrict channels][n][n],
            const float in[restrict channels][n + 2][n + 2],
            const float weight[restrict channels][channels][3][3])
{
  for (int o = 0; o < channels; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int p = 0; p < 3; p++)
            for (int q = 0; q < 3; q++)
              sum += weight[o][c][p][q] * in[c][y + p][x + q];
        out[o][y][x] = sum;
      }
}
