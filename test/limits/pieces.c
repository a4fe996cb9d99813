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
