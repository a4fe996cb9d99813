/* A seven-point stencil, and a copy back.
 *
 * tags: stencils held-out
 * tiny: 2x4x4x4 3x7x6x9
 * skinny: 1x90x90x90 8x4x200x200 8x200x4x200 8x200x200x4
 * ordinary: 10x11x12x13 10x28x30x33 8x85x90x95
 * powers: 8x32x32x32 4x128x128x128
 * main: 8x150x160x170
 * predict: 9x41x53x67
 */
void kernel(int steps, int nz, int ny, int nx, double now[nz][ny][nx], double next[nz][ny][nx])
{
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < nz - 1; z++)
      for (int y = 1; y < ny - 1; y++)
        for (int x = 1; x < nx - 1; x++)
          next[z][y][x] =
              0.125 * (now[z - 1][y][x] + now[z][y - 1][x] + now[z][y][x - 1] + 2 * now[z][y][x] +
                       now[z][y][x + 1] + now[z][y + 1][x] + now[z + 1][y][x]);
    for (int z = 1; z < nz - 1; z++)
      for (int y = 1; y < ny - 1; y++)
        for (int x = 1; x < nx - 1; x++)
          now[z][y][x] = next[z][y][x];
  }
}
