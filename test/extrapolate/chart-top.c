// A ratio of 12.5% is drawn above the line for 10%, which is then no longer the top of the chart.
// RUN: footprint analyze %s --cache L1=32K:8 --param m=2000 --param n=400 --format html | FileCheck %s
// CHECK: Misses per access against problem size
// CHECK: d="M62 {{[3-9][0-9]}}H520"/>{{.*}}>10%<

void difference(int m, int n, double out[m][n], double in[m][n])
{
  for (int i = 8; i < m - 8; i++)
    for (int j = 0; j < n; j++)
      out[i][j] = in[i + 8][j] - in[i - 8][j];
}
