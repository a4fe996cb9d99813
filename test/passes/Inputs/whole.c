/* A program with one nest to rewrite. It writes the result to standard error. */
#include <stdio.h>
#include <stdlib.h>

void add(int n, double a[n][n], double b[n][n]);

#ifdef KERNEL
void add(int n, double a[n][n], double b[n][n])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j] / 3;
}
#else
int main(int count, char **words)
{
  int n = atoi(words[1]), elements = count > 2 ? atoi(words[2]) : n * n;
  double *a = calloc(elements, sizeof *a), *b = calloc(elements, sizeof *b);
  for (int i = 0; i < elements; i++)
    a[i] = i % 17, b[i] = i % 23;
  add(n, (void *)a, (void *)b);
  fwrite(a, sizeof *a, elements, stderr);
  free(a);
  free(b);
}
#endif
