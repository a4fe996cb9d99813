// RUN: footprint analyze --cache L1=32K:8 --format json %s | FileCheck %s --implicit-check-not=floor

// CHECK-LABEL: "function": "window"
// CHECK: "value": "8*(z1 - z0)*(x1 - x0 + 1)*(y1 - y0 + 1)"
void window(int x0, int x1, int y0, int y1, int z0, int z1, int n, double a[n][n][n])
{
  for (int x = x0; x <= x1; x++)
    for (int y = y0; y <= y1; y++)
      for (int z = z0; z < z1; z++)
        a[x][y][z] = 1;
}

// Uniting a ragged stencil's boxes leaves no floors, and no tile origin.
// CHECK-LABEL: "function": "ragged"
// CHECK: "tiled"
// CHECK-NOT: "working_set_bytes": "{{.*(ii|jj|kk)}}
void ragged(int n, float to[n][n][n], float a[n][n][n])
{
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        to[i][j][k] = a[i - 1][j][k] + a[i - 1][j - 1][k] + a[i][j][k] + a[i][j + 1][k + 1] +
                      a[i][j - 1][k - 1] + a[i + 1][j + 1][k] + a[i - 1][j][k + 1] +
                      a[i - 1][j + 1][k] + a[i + 1][j][k + 1] + a[i - 1][j][k - 1];
}
