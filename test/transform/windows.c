// Filters keep their bits through both outputs, at every length of the last register tile.
// DEFINE: %{cc} = clang -O3 -ffp-contract=off -Werror -fsanitize-coverage=func,trace-loads -c
// RUN: clang -O1 -c %S/Inputs/window-driver.c -o %t.driver.o
// RUN: %{cc} %s -o %t.old.o && clang %t.old.o %t.driver.o -o %t.old
// RUN: %{cc} %s -o %t.plugin.o -fplugin=%plugin -fplugin-arg-footprint-cache=L1=32K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=1M:16 && clang %t.plugin.o %t.driver.o -o %t.plugin
// RUN: footprint optimize %s --machine zen3 -o %t.source.c
// RUN: %{cc} %t.source.c -o %t.source.o && clang %t.source.o %t.driver.o -o %t.source
// RUN: %t.old > %t.old.txt
// RUN: %t.plugin | diff %t.old.txt -
// RUN: %t.source | diff %t.old.txt -

// The source loads a weight for each input. The new code holds weights while it goes along a row.
// RUN: %t.old loads | FileCheck %s --check-prefix=OLD
// RUN: %t.plugin loads | FileCheck %s --check-prefix=NEW
// RUN: %t.source loads | FileCheck %s --check-prefix=NEW
// OLD-COUNT-5: reloads weights
// NEW-COUNT-5: holds weights

void layer(int n, int m, int k, double out[restrict m][n][n], double in[restrict m][n + k][n + k],
           double w[restrict m][m][k][k])
{
  for (int o = 0; o < m; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        for (int c = 0; c < m; c++)
          for (int p = 0; p < k; p++)
            for (int q = 0; q < k; q++)
              out[o][y][x] += w[o][c][p][q] * in[c][y + p][x + q];
}

void summed(int n, int m, int k, double out[restrict m][n][n], double in[restrict m][n + k][n + k],
            double w[restrict m][m][k][k])
{
  for (int o = 0; o < m; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        double sum = 0;
        for (int c = 0; c < m; c++)
          for (int p = 0; p < k; p++)
            for (int q = 0; q < k; q++)
              sum += w[o][c][p][q] * in[c][y + p][x + q];
        out[o][y][x] = sum;
      }
}

// A fixed window is unrolled whole, although its loops must keep their order.
// RUN: FileCheck %s --check-prefix=FIXED < %t.source.c
// FIXED: p = 2, q = 2;
void fixed(int n, int m, int k, double out[restrict m][n][n], double in[restrict m][n + 2][n + 2],
           double w[restrict m][m][3][3])
{
  for (int o = 0; o < m; o++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        for (int c = 0; c < m; c++)
          for (int p = 0; p < 3; p++)
            for (int q = 0; q < 3; q++)
              out[o][y][x] += w[o][c][p][q] * in[c][y + p][x + q];
}

void centred(int n, int m, int k, double out[restrict n][n], double in[restrict n][n],
             double w[restrict][17])
{
  for (int y = k; y < n - k; y++)
    for (int x = k; x < n - k; x++)
      for (int p = -k; p <= k; p++)
        for (int q = -k; q <= k; q++)
          out[y][x] += w[p + k][q + k] * in[y + p][x + q];
}

void backward(int n, int m, int k, double *restrict out, double *restrict in, double *restrict w)
{
  for (int i = k; i < n; i++)
    for (int j = 0; j < k; j++)
      out[i] += w[j] * in[i - j];
}
