// The copy of a loop that keeps its carries cannot be vectorised, and must not be asked to.
// RUN: clang -O2 -Werror -c %s -o %t.o -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -fplugin-arg-footprint-pad=force -Rpass=footprint 2>&1 | FileCheck %s
// CHECK: remark: padded
static float grid[512][1024];

float down(int column)
{
  float last = 0;
  for (int i = 0; i < 512; i++)
    last = last / 3 + grid[i][column];
  return last;
}

void along(int row, int count)
{
#pragma clang loop vectorize(enable)
  for (int j = 0; j < count; j++)
    grid[row][j] *= 2;
}
