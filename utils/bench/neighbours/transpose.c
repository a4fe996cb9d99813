/* A column of lines has to survive until its neighbour is read. */
enum { ROWS = 1500, COLUMNS = 330 };
double from[ROWS][COLUMNS], to[COLUMNS][ROWS];

void kernel(void)
{
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < ROWS; i++)
      to[j][i] = from[i][j];
}
