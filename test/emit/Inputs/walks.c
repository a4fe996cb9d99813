/* Nests that move pointers and counters. Each prints what it leaves in them. */
#include <stdio.h>
#include <stdlib.h>

#define STEP WIDE
#define WIDE 1
#define TILE 32

static double *base;

static void show(const char *name, const double *pointer, long counter)
{
  printf("%s %td %ld\n", name, pointer - base, counter);
}

void counted(int n, double *a, const double *b)
{
  int i = -7, j = 0;
  while (j < n) {
    i = 0;
    while (i < n) {
      a[i * n + j] += b[i * n + j];
      i++;
    }
    j += STEP;
  }
  show(__func__, a, 1000L * i + j);
}

void down(size_t rows, unsigned columns, double *a, const double *b)
{
  size_t width = columns;
  while (columns--) {
    const double *from = b++;
    double *to = a++;
    for (size_t left = rows; left; left--, from += width, to += width)
      *to = *to * 0.5 + *from;
  }
  show(__func__, a, columns);
  show(__func__, b, 0);
}

void product(int n, double *c, const double *a, const double *b)
{
  const double *x = base, *y = base;
  for (int i = 0; i < n; i++, a += n)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      int k = n;
      x = a, y = b + j;
      do {
        sum += *x++ * *y;
        y += n;
      } while (--k);
      *c++ = sum;
    }
  show(__func__, x, y - base);
  show(__func__, c, a - base);
}

void ends(int n, double *begin, double *end, const double *b)
{
  for (; begin != end; ++begin)
    for (int i = 0; i < n; i++)
      begin[i * n] -= b[i];
  show(__func__, begin, 0);
}

void columns(int n, double *a)
{
  double *p = base;
  for (int j = n - 1; j >= 0; j--)
    for (p = a + j; p < a + n * n; p += n)
      *p *= 1.5;
  show(__func__, p, 0);
}

void numbered(int n, double *a, const double *b)
{
  unsigned k = 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[j * n + i] = b[k - 3] + k;
      k++;
    }
  show(__func__, a, k);
}

void twice(int n, double *a, const double *b)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] = *b++, a[j * n + i] += b[-1] * 0.25;
  show(__func__, b, 0);
}

void clamped(int n, double *a, const double *b)
{
  int up = -5;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      up = i - 1;
      if (up < 0)
        up = 0;
      if (j == 1)
        continue;
      a[i * n + j] += b[up * n + j];
    }
  show(__func__, a, 0);
}

typedef struct {
  double x, y;
} point;

void points(int n, point *to, const point *from)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i * n + j] = from[i * n + j];
}

void torus(int n, double *a, const double *b)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int di = -1; di <= 1; di++)
        for (int dj = -1; dj <= 1; dj++)
          a[i * n + j] += b[(i + di + n) % n * n + (j + dj + n) % n] / 16;
}

void tiled(int n, double *a, const double *b)
{
#pragma footprint assume(n = 183)
  for (int jj = 0; jj < n; jj += TILE) {
    int end = jj + TILE;
    if (end > n)
      end = n;
    for (int j = jj; j < end; j++)
      for (int i = 0; i < n; i++)
        a[i * n + j] -= b[i * n + j];
  }
}

/* Where the pointer ends depends on data, so the nest must stay. */
void unknown(int n, double *a, const double *b)
{
  const double *p = base;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      p = b + i * n + j;
      a[i * n + j] += *p;
      if (*p > 2)
        p++;
    }
  show(__func__, p, 0);
}

/* Only the size of a type reads the counter, and only a check that is off reads the pointer. */
void unseen(int n, double *a, const double *b)
{
  int k = 1;
  for (int j = 0; j < n; j++, b++) {
    k = 1;
    for (int i = 0; i < n; i++)
      a[i * n + j] += b[k++];
  }
  show(__func__, *((double (*)[k])a + 1), 0);
#ifndef QUIET
  show(__func__, b, 0);
#endif
}

static void leave(const int *counter)
{
  show(__func__, base, *counter);
}

/* Another build starts the counter elsewhere, and the end of its scope reads it. */
void scoped(int n, double *a, const double *b)
{
  __attribute__((cleanup(leave))) int i = 0;
  int k = 0;
#ifndef QUIET
  k = 2;
#endif
  for (int j = 0; j < n; j++, k++)
    for (i = 0; i < n; i++)
      a[i * n + j] += b[k];
}

/* The phase wraps around after 8192 samples. */
void phase(int n, int samples, double *a, const double *b)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < samples; i++)
      if (i * 0x80000U < 0x4000000U)
        a[i % 128 * n + j] += b[i];
}

typedef struct {
  double v[2];
} pair;

/* What is copied changes through a subscript or a pointer, so the nests must stay. */
void copied(int n, pair *pairs, point *points)
{
  pair both = {{1, 2}};
  for (int j = 0; j < n; j++) {
    both.v[0] = j;
    for (int i = 0; i < n; i++)
      pairs[i * n + j] = both;
  }
  point at = {1, 2};
  double *y = &at.y;
  show(__func__, pairs->v, (long)pairs->v[0]);
  for (int j = 0; j < n; j++) {
    *y = j;
    for (int i = 0; i < n; i++)
      points[i * n + j] = at;
  }
  show(__func__, &points->y, (long)points->y);
}

/* The arguments are the size, and how far "b" starts after "a", or -1 for no overlap. */
int main(int argc, char **argv)
{
  int n = argc == 3 ? atoi(argv[1]) : 0;
  int shift = argc == 3 ? atoi(argv[2]) : 0;
  size_t count = 5 * (size_t)(n + 4) * (size_t)(n + 4);
  double *a = base = malloc(count * sizeof(double));
  double *b = a + (shift < 0 ? count / 5 : (size_t)shift), *c = a + (3 * count / 5);
  for (size_t i = 0; i < count; i++)
    a[i] = (double)(i * 7 % 23) / 64;
  counted(n, a, b);
  down((size_t)n, (unsigned)n, a, b);
  product(n, shift < 0 ? c : a, a, b);
  ends(n, a, a + n, b);
  columns(n, a);
  numbered(n, a, b);
  twice(n, a, b);
  clamped(n, a, b);
  points(n, (point *)(shift < 0 ? c : a), (const point *)b);
  torus(n, a, b);
  tiled(n, a, b);
  unknown(n, a, b);
  unseen(n, a, b);
  scoped(n, a, b);
  if (n > 128) {
    phase(n, 200, a, b);
    phase(n, 8300, a, b);
  }
  copied(n, (pair *)c, (point *)c);
  fwrite(a, sizeof(double), count, stdout);
  free(a);
}
