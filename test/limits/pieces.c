// Domains and conditions with many convex pieces do not multiply the work.
// RUN: clang -O2 -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-time-limit=2 \
// RUN:   -Rpass=footprint -Rpass-missed=footprint -c %s -o %t.o 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not='more work' --implicit-check-not=unrolled

void outside_box(int n, int top, int bottom, int left, int right, double z[n][n], double x[n][n], double y[n][n])
{
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}tiled
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      for (int k = 0; k < n; k++)
        if (r < top || r > bottom || c < left || c > right)
          z[r][c] += x[r][k] * y[k][c];
}

// The loops are generated only for the sizes that pass the guard, at which no edge meets another.
void mirrored_edges(int steps, int h, int w, float u[restrict h][w], float v[restrict h][w])
{
  // CHECK: :[[@LINE+1]]:3: remark: skewed
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        v[y][x] = 0.2f * (u[y][x] + u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
    for (int x = 0; x < w; x++)
      v[0][x] = v[1][x], v[h - 1][x] = v[h - 2][x];
    for (int y = 0; y < h; y++)
      v[y][0] = v[y][1], v[y][w - 1] = v[y][w - 2];
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        u[y][x] = 0.2f * (v[y][x] + v[y - 1][x] + v[y + 1][x] + v[y][x - 1] + v[y][x + 1]);
    for (int x = 0; x < w; x++)
      u[0][x] = u[1][x], u[h - 1][x] = u[h - 2][x];
    for (int y = 0; y < h; y++)
      u[y][0] = u[y][1], u[y][w - 1] = u[y][w - 2];
  }
}
