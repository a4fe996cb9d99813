/* Perarnau and Sato's multigrid stencil: nine points of each of three grids are added up, and
 * written to a fourth. Each grid has four times the points of the one before.
 *
 *   footprint partition --machine k-computer multigrid.c
 *
 * The nine points form a cross, so each grid needs five of its rows in the cache. */
#include <stdio.h>

#ifndef ROWS
#define ROWS 256
#endif
#ifndef COLUMNS
#define COLUMNS 150000
#endif

#define CROSS(m, i, j)                                                                             \
  ((m)[(i) - 2][j] + (m)[(i) - 1][j] + (m)[i][(j) - 2] + (m)[i][(j) - 1] + (m)[i][j] +             \
   (m)[i][(j) + 1] + (m)[i][(j) + 2] + (m)[(i) + 1][j] + (m)[(i) + 2][j])

static double m1[ROWS / 4][COLUMNS / 4];
static double m2[ROWS / 2][COLUMNS / 2];
static double m3[ROWS][COLUMNS];
static double result[ROWS][COLUMNS];

static void stencil(void)
{
  for (int i = 8; i < ROWS - 8; i++)
    for (int j = 8; j < COLUMNS - 8; j++)
      result[i][j] = CROSS(m1, i / 4, j / 4) + CROSS(m2, i / 2, j / 2) + CROSS(m3, i, j);
}

int main(int argc, char **argv)
{
  m1[2][2] = m2[4][4] = m3[8][8] = argc;
  stencil();
  printf("%s: %g\n", argv[0], result[8 + argc][8]);
  return 0;
}
