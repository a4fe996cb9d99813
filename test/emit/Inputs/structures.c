/* Nests that reach their arrays and sizes through structures. Each walks by columns. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

typedef struct {
  int rows, cols;
  double *data;
} matrix;

typedef struct {
  size_t width, height;
  unsigned char *pixels;
} image;

struct grid {
  int n;
  double weight, u[N][N], v[N][N];
};

typedef struct cell {
  double mass, speed[2];
  int hits;
} cell;

struct counts {
  int n, *cells;
};

static struct grid g;

static inline int rows_of(const matrix *m) { return m->rows; }
static inline double get(const matrix *m, int i, int j) { return m->data[i * m->cols + j]; }
static inline double *at(matrix *m, int i, int j) { return &m->data[i * m->cols + j]; }
static inline void set(matrix *m, int i, int j, double value) { *at(m, i, j) = value; }

static void product(matrix *c, const matrix *a, const matrix *b)
{
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      double sum = 0;
      for (int k = 0; k < a->cols; k++)
        sum += a->data[i * a->cols + k] * b->data[k * b->cols + j];
      c->data[i * c->cols + j] = sum;
    }
}

static void accessors(matrix *a, matrix b)
{
  for (int j = 0; j < a->cols; j++)
    for (int i = 0; i < rows_of(a); i++)
      set(a, i, j, get(a, i, j) / 2 + get(&b, i, j));
}

static void periodic(matrix *to, const matrix *from)
{
  const int n = to->rows;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to->data[i * n + j] = from->data[(i + 1) % n * n + j] - from->data[i * n + (j + n - 1) % n];
}

static void embedded(struct grid *to)
{
  for (int j = 0; j < g.n; j++)
    for (int i = 1; i < g.n; i++)
      to->u[i][j] += to->weight * g.v[i - 1][j];
}

static void cells(int n, cell *c, const cell *old)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      struct cell *own = &c[i * n + j];
      own->speed[1] += old[i * n + j].mass * own->speed[0];
      own->hits++;
    }
}

static void bytes(image *to)
{
  for (size_t x = 0; x < to->width; x++)
    for (size_t y = 0; y < to->height; y++)
      to->pixels[y * to->width + x] >>= 1;
}

static void shrinking(struct counts *c)
{
  for (int j = 0; j < c->n; j++)
    for (int i = 0; i < c->n; i++)
      c->cells[i * c->n + j] = 0;
}

static void moving(image *to, int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to->pixels[i * n + j] = 0;
}

image *current;

static void switching(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      current->pixels[i * n + j] += 1;
}

static void show(const char *name, const void *data, size_t length)
{
  unsigned long hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = hash * 31 + ((const unsigned char *)data)[i];
  printf("%s %lx\n", name, hash);
}

static void fill(double *a, size_t length)
{
  for (size_t i = 0; i < length; i++)
    a[i] = (double)(rand() % 1000) / 997;
}

int main(int argc, char **argv)
{
  int n = argc > 2 ? atoi(argv[1]) : 0, gap = argc > 2 ? atoi(argv[2]) : 0;
  size_t length = (size_t)n * n;
  static double pool[4 * N * N];
  static cell all[2 * N * N];
  static unsigned char pixels[N * N];
  static int integers[N * N];
  fill(pool, sizeof pool / sizeof *pool);
  matrix a = {n, n, pool}, b = {n, n, pool + length};
  matrix c = {n, n, gap < 0 ? pool + 2 * length : pool + gap};
  product(&c, &a, &b), show("product", pool, sizeof pool);
  /* Without rows, the original never looks at the other two. */
  product(NULL, &(matrix){0, n, pool}, NULL);
  product(NULL, &a, &(matrix){n, 0, NULL});
  accessors(&a, c), show("accessors", pool, sizeof pool);
  periodic(&c, &a), show("periodic", pool, sizeof pool);

  embedded(NULL);
  g.n = n, g.weight = 0.5, fill(g.v[0], N), fill(g.v[1], N);
  embedded(&g), show("embedded", &g, sizeof g);

  for (size_t i = 0; i < 2 * length; i++)
    all[i].mass = pool[i], all[i].speed[0] = pool[i + 1];
  cells(n, all, all + (gap < 0 ? length : (size_t)gap)), show("cells", all, sizeof all);

  for (size_t i = 0; i < length; i++)
    pixels[i] = (unsigned char)rand(), integers[i] = rand();
  bytes(&(image){n, n, pixels}), show("bytes", pixels, sizeof pixels);
  shrinking(&(struct counts){n, integers}), show("shrinking", integers, sizeof integers);

  /* The first store changes the size that the loops read. */
  struct counts self = {N, &self.n};
  shrinking(&self);
  printf("%d\n", self.n);

  /* And here the low byte of the pointer that they store through. */
  static _Alignas(256) struct {
    unsigned char rest[8192];
    image head;
  } block;
  for (size_t i = 0; i < sizeof block.rest; i++)
    block.rest[i] = 1;
  block.head.pixels = (unsigned char *)&block + sizeof block.rest + offsetof(image, pixels) - 63 * 64;
  moving(&block.head, 64), show("moving", block.rest, sizeof block.rest);
  moving(&(image){0, 0, pixels}, n), show("moving", pixels, sizeof pixels);
  current = &(image){0, 0, pixels};
  switching(n), show("switching", pixels, sizeof pixels);
  return 0;
}
