/* Perarnau and Sato's multigrid stencil: nine points of each of three grids are added up, and
 * written to a fourth. Each grid has four times the points of the one before.
 *
 *   footprint partition --machine k-computer multigrid.c
 *
 * The nine points form a cross, so each grid needs five of its rows in the cache. */
#ifndef ROWS
#define ROWS 256
#endif
#ifndef COLUMNS
#define COLUMNS 150000
#endif

#define CROSS(m, i, j)                                                                             \
  ((m)[(i) - 2][j] + (m)[(i) - 1][j] + (m)[i][(j) - 2] + (m)[i][(j) - 1] + (m)[i][j] +             \
   (m)[i][(j) + 1] + (m)[i][(j) + 2] + (m)[(i) + 1][j] + (m)[(i) + 2][j])

double m1[ROWS / 4][COLUMNS / 4];
double m2[ROWS / 2][COLUMNS / 2];
double m3[ROWS][COLUMNS];
double result[ROWS][COLUMNS];

void stencil(void)
{
  for (int i = 8; i < ROWS - 8; i++)
    for (int j = 8; j < COLUMNS - 8; j++)
      result[i][j] = CROSS(m1, i / 4, j / 4) + CROSS(m2, i / 2, j / 2) + CROSS(m3, i, j);
}
