// Members, fields, row pointers and walking pointers give the counts of their plain forms.
// DEFINE: %{sizes} = --cache L1=4K:full --param n=96 --param m_rows=96 --param m_cols=96 \
// DEFINE:   --param end_minus_begin=16 --param w_times_h=80 --param bands_k_plus_1=8 --param ROWS=8
// RUN: footprint simulate %s %{sizes} --format json | FileCheck %s
// RUN: footprint analyze %s %{sizes} --format json | FileCheck %s
// RUN: footprint analyze %s %{sizes} | FileCheck %s --check-prefix=NOTE
// clang-format off
typedef struct { int rows, cols; double *data; } matrix;
typedef struct { double x, y; int kind; double unused[5]; } particle;

// 96 * 96 doubles fill 1152 lines.
// CHECK: "accesses": 9216,
// CHECK: "compulsory": 1152,
// NOTE: m_cols stands for m->cols
void members(matrix *m)
{
  for (int i = 0; i < m->rows; i++)
    for (int j = 0; j < m->cols; j++)
      m->data[i * m->cols + j] = 0;
}

// CHECK: "accesses": 9216,
// CHECK: "compulsory": 1152,
// NOTE: The rows of a are assumed to lie one after another
void rows(int n, double **a)
{
  for (int i = 0; i < n; i++)
    for (double *p = a[i]; p < a[i] + n; p++)
      *p = 0;
}

// A particle is one line.
// CHECK: "accesses": 288,
// CHECK: "compulsory": 96,
// NOTE: each field of p counts as the 8 bytes around
void fields(int n, particle *p)
{
  for (int i = 0; i < n; i++)
    p[i].x = p[i].y * p[i].kind;
}

// Each field of a structure that is copied is an access.
// CHECK: "accesses": 1536,
// CHECK: "compulsory": 192,
void copies(int n, particle *to, const particle *from)
{
  for (int i = 0; i < n; i++)
    to[i] = from[i];
}

// CHECK: "accesses": 864,
// CHECK: "compulsory": 96,
void local_copy(int n, particle *p)
{
  for (int i = 0; i < n; i++) {
    particle own = p[i];
    p[i].x = own.x + own.y;
  }
}

// A structure may be declared before it is defined, and its elements may hold unions.
typedef struct table table;
struct table { int rows; struct { union { short count, code; } as; short length; } *entries; };

// CHECK: "accesses": 96,
// CHECK: "compulsory": 6,
void declared_first(const table *m)
{
  for (int i = 0; i < m->rows; i++)
    m->entries[i].as.code = (short)(i * 0x9e3779b97f4a7c15);
}

// 96 steps of 96 elements, read from one array and written to the other.
// CHECK: "accesses": 18432,
// CHECK: "compulsory": 24,
void swaps(int n, double *now, double *next)
{
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++)
      next[i] = now[i];
    double *old = now;
    now = next;
    next = old;
  }
}

// CHECK: "accesses": 27648,
// CHECK: "compulsory": 2304,
// NOTE: memcpy, memmove and memset are counted as loops
void blocks(int n, double a[n][n], double *b)
{
  for (int i = 0; i < n; i++) {
    __builtin_memcpy(a[i], b + i * n, n * sizeof(double));
    __builtin_memset(&b[i * n], 0, sizeof *b * n);
  }
}

// What the loops do not change is a size, whatever its form: 16 + 80 + 8 doubles.
// CHECK: "accesses": 104,
// CHECK: "compulsory": 13,
// NOTE: end_minus_begin stands for (end - begin)
void derived(int w, int h, int k, const int *bands, double *a, double *b, double *begin, double *end)
{
  while (begin != end)
    *begin++ = 0;
  for (int i = 0; i < w * h; i++)
    a[i] = 0;
  for (int i = 0; i < bands[k + 1]; i++)
    b[i] = 0;
}

// An alias keeps its name, unless another macro hides a use of it.
#define N 32
#define ROWS N
#define COLUMNS N
#define AT(i, j) ((i) * COLUMNS + (j))
// CHECK: "ROWS": 8
// CHECK: "accesses": 256,
void aliases(double *a)
{
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      a[AT(i, j)] = 0;
}
