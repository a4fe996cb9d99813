/* A 5 x 5 convolution of floats over several channels. */
#ifndef HEIGHT
#define HEIGHT 119
#endif
#ifndef WIDTH
#define WIDTH 157
#endif
#ifndef INPUTS
#define INPUTS 7
#endif
#ifndef OUTPUTS
#define OUTPUTS 5
#endif

float image[INPUTS][HEIGHT][WIDTH], weight[OUTPUTS][INPUTS][5][5], result[OUTPUTS][HEIGHT][WIDTH];

void kernel_convolution(void)
{
  for (int o = 0; o < OUTPUTS; o++)
    for (int c = 0; c < INPUTS; c++)
      for (int y = 0; y < HEIGHT - 4; y++)
        for (int x = 0; x < WIDTH - 4; x++)
          for (int p = 0; p < 5; p++)
            for (int q = 0; q < 5; q++)
              result[o][y][x] += weight[o][c][p][q] * image[c][y + p][x + q];
}
