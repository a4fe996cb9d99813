/* The mean of a box of 3 x 5 x 5 points: far more values than registers.
 *
 * tags: stencils
 * tiny: 4x6x6 7x9x10
 * skinny: 4x200x200 200x6x200 200x200x6
 * ordinary: 11x12x13 28x30x33 75x80x85
 * powers: 32x32x32 64x128x128
 * main: 130x140x150
 */
#define ROW(z, y) (u[z][y][x - 2] + u[z][y][x - 1] + u[z][y][x] + u[z][y][x + 1] + u[z][y][x + 2])
#define PLANE(z) (ROW(z, y - 2) + ROW(z, y - 1) + ROW(z, y) + ROW(z, y + 1) + ROW(z, y + 2))

void kernel(int nz, int ny, int nx, const double u[nz][ny][nx], double mean[nz][ny][nx])
{
  for (int z = 1; z < nz - 1; z++)
    for (int y = 2; y < ny - 2; y++)
      for (int x = 2; x < nx - 2; x++)
        mean[z][y][x] = (PLANE(z - 1) + PLANE(z) + PLANE(z + 1)) * (1.0 / 75);
}
