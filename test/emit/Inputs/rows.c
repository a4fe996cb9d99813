/* Nests whose new innermost loops touch several rows, and loops that clang cannot be forced into. */
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) void

KERNEL row_sums(int n, double sums[n], double a[n][n], double x[n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i][j] * x[j];
}

/* Each sum is also one of its own terms, so it must stay in the array. */
KERNEL shared_sums(int n, double a[n][n], double x[n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][n / 2] += x[j] * a[i][j];
}

KERNEL transposed(int n, double a[n][n], double b[n][n])
{
  for (int i = 0; i < n; i += 2)
    for (int j = 0; j < n; j++)
      a[i][j] /= 2 + b[j][i];
}

KERNEL in_place(int n, double a[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= n + a[j][j];
    }
}

KERNEL packed(int n, double c[n][n], double a[n][n], double b[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

KERNEL sometimes(long n, char a[n][n], char b[n][n])
{
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (a[i][j] > 1)
        a[i][j] = (char)(b[j][i] * a[i][j] / 3 + a[i][j] / 5 - b[i][j]);
}

static double *numbers(size_t length)
{
  double *a = malloc((length + 1) * sizeof *a);
  for (size_t i = 0; i <= length; i++)
    a[i] = (double)(rand() % 1000) / 997;
  return a;
}

int main(int argc, char **argv)
{
  int n = argc > 1 ? atoi(argv[1]) : 0;
  size_t length = (size_t)n * n;
  void *a = numbers(length), *b = numbers(length), *c = numbers(length);
  row_sums(n, c, a, b);
  shared_sums(n, c, b);
  transposed(n, a, c);
  in_place(n, a);
  packed(n, c, a, b);
  sometimes(n, b, c);
  fwrite(a, sizeof(double), length, stdout);
  fwrite(b, sizeof(double), length, stdout);
  fwrite(c, sizeof(double), length, stdout);
  free(a), free(b), free(c);
  return 0;
}
