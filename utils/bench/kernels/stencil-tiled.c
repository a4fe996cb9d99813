/* A Laplacian that its author has already cut into columns of tiles.
 *
 * tags: stencils
 * tiny: 4x4x4 7x6x9
 * skinny: 4x300x300 300x4x300 300x300x4
 * ordinary: 11x12x13 28x30x33 85x90x95
 * powers: 32x32x32 64x256x256
 * main: 170x180x190
 * predict: 61x75x131
 */
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int nz, int ny, int nx, const double u[nz][ny][nx], double out[nz][ny][nx])
{
  for (int top = 1; top < ny - 1; top += 16)
    for (int left = 1; left < nx - 1; left += 48)
      for (int z = 1; z < nz - 1; z++)
        for (int y = top; y < MIN(top + 16, ny - 1); y++)
          for (int x = left; x < MIN(left + 48, nx - 1); x++)
            out[z][y][x] = u[z - 1][y][x] + u[z][y - 1][x] + u[z][y][x - 1] - 6 * u[z][y][x] +
                           u[z][y][x + 1] + u[z][y + 1][x] + u[z + 1][y][x];
}
