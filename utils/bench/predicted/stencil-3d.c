/* A seven-point stencil, and a copy back. */
#ifndef NX
#define NX 67
#endif
#ifndef NY
#define NY 53
#endif
#ifndef NZ
#define NZ 41
#endif
#ifndef STEPS
#define STEPS 9
#endif

double now[NZ][NY][NX], next[NZ][NY][NX];

void kernel_stencil_3d(void)
{
  for (int t = 0; t < STEPS; t++) {
    for (int z = 1; z < NZ - 1; z++)
      for (int y = 1; y < NY - 1; y++)
        for (int x = 1; x < NX - 1; x++)
          next[z][y][x] = now[z - 1][y][x] + now[z][y - 1][x] + now[z][y][x - 1] -
                          6 * now[z][y][x] + now[z][y][x + 1] + now[z][y + 1][x] + now[z + 1][y][x];
    for (int z = 1; z < NZ - 1; z++)
      for (int y = 1; y < NY - 1; y++)
        for (int x = 1; x < NX - 1; x++)
          now[z][y][x] = next[z][y][x];
  }
}
