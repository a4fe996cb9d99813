// RUN: footprint optimize %s --machine zen3 --fuse force -o %t.c -- -fno-math-errno 2>&1 | FileCheck %s
// RUN: gcc -O1 -Drestrict= %s -lm -o %t.old && gcc -O1 -Drestrict= %t.c -lm -o %t.new
// RUN: %t.old > %t.expected && %t.new | diff %t.expected -
#include <math.h>
#include <stdio.h>

enum { N = 400 };
double grid[N][N];

// The rows are as long as "width" was at the typedef.
void narrow(int n, double *data)
{
  int width = n / 2;
  typedef double row[width];
  width = n;
  row *rows = (row *)data;
  for (int j = 0; j < width - 1; j++)
    for (int i = 0; i < width; i++)
      rows[i][j] = rows[i][j + 1] + i;
}

// A build without the keyword may pass one array twice.
void shift(int n, double (*restrict to)[n], double (*restrict from)[n])
{
  // CHECK: :[[@LINE+1]]:3: rewritten
  for (int j = 0; j < n - 1; j++)
    for (int i = 1; i < n; i++)
      to[i][j] = from[i - 1][j + 1] + 1;
}

// Fused, the power would become a product.
void square(int n, double *restrict exponents, double *restrict values)
{
  // CHECK: :[[@LINE+1]]:3: not fused {{.*}} how 'pow' rounds a constant
  for (int i = 0; i < n; i++)
    exponents[i] = 2;
  for (int i = 0; i < n; i++)
    values[i] = pow(values[i], exponents[i]);
}

int main(void)
{
  void (*volatile call)(int, double (*)[N], double (*)[N]) = shift;
  volatile int n = N;
  narrow(n, grid[0]);
  call(n, grid, grid);
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += grid[i / N][i % N] * (i % 7);
  printf("%.0f\n", sum);
}
