// Whether a static array's old values are read is decided by row and column. On flat offsets with
// bounds in variables, isl would take a minute.
// RUN: timeout 30 clang -O3 -fplugin=%plugin -Rpass=footprint -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: reordered to
static double cell[200][200][200], next[200][200][200];
int length, width, height;

void sweep(void)
{
  for (int x = 0; x < length; x++)
    for (int y = 0; y < width; y++)
      for (int z = 0; z < height; z++)
        next[z][y][x] += 2 * cell[z][y][x];
}
