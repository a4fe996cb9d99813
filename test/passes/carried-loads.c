// Each copy of a jammed stencil loads what the other will next, and the loop still gets vectors.
// RUN: clang --target=x86_64-linux-gnu -march=haswell -O3 -c %s -o %t.o -fplugin=%plugin \
// RUN:   -fplugin-arg-footprint-machine=zen3 -Rpass=footprint -Rpass-missed=loop-vectorize 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="not vectorized"
// CHECK: unrolled and jammed
void laplacian(int nz, int ny, int nx, const double u[nz][ny][nx], double out[nz][ny][nx])
{
  for (int left = 1; left < nx - 1; left += 32)
    for (int z = 1; z < nz - 1; z++)
      for (int y = 1; y < ny - 1; y++)
        for (int x = left; x < (left + 32 < nx - 1 ? left + 32 : nx - 1); x++)
          out[z][y][x] = u[z - 1][y][x] + u[z][y - 1][x] + u[z][y][x - 1] - 6 * u[z][y][x] +
                         u[z][y][x + 1] + u[z][y + 1][x] + u[z + 1][y][x];
}
