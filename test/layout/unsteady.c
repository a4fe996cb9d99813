// Arrays stay apart if their sizes, or the way out after a free, may not be what they seem.
// RUN: footprint optimize %s --cache L1=32K:8 --regroup force --pad force -o %t.c -- -std=c11 2> %t.log
// RUN: FileCheck %s --implicit-check-not=': regrouped' --implicit-check-not=': padded' < %t.log
// RUN: gcc -DOTHER %s -o %t.old && gcc -DOTHER -Werror=misleading-indentation %t.c -o %t.new
// RUN: %t.old > %t.expected && %t.new | diff %t.expected -
// CHECK-DAG: : padded stepped
// CHECK-DAG: : regrouped off and t
// CHECK-DAG: INSPECT may use q as a pointer
// CHECK-DAG: cell may mean something else
// CHECK-DAG: in another build the size of
// CHECK-DAG: a subscript of counted may run on into the next row, and has a call or a side effect
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

int calls, column = 3;
int more(void) { return 32 * ++calls; }
#ifdef OTHER
#define GIVE_UP puts("tolerated")
#define LENGTH more()
#define WATCH(j) (calls++, j)
#define SHIFT(j) j += 1024
#define COLUMN(j) j + 1024
#define SPAN(j, from, to) for (int j = from; j < to + 64; j++)
#define INSPECT(p) printf("%zu\n", sizeof *p)
#else
#define COLUMN(j) j
#define SPAN(j, from, to) for (int j = from; j < to; j++)
#define INSPECT(p) if (!p) abort()
#define GIVE_UP abort()
#define LENGTH 32
#define WATCH(j) j
#define SHIFT(j)
#endif

typedef char cell;
static cell *a, *b;
static int counted[32][1024], stepped[33][1024];
static jmp_buf back;

static void hidden_type(void)
{
  typedef int cell;
  a = malloc(8 * sizeof(cell));
  b = malloc(8 * sizeof(cell));
  for (int i = 0; i < 32; i++)
    a[i * 5 % 32] = b[i * 5 % 32] = i + 1;
  printf("%d\n", a[31]);
}

static void goes_on(int fails)
{
  long *c = calloc(32, sizeof *c), *d = calloc(32, sizeof *d);
  for (int i = 0; i < 32; i++)
    c[i * 5 % 32] = d[i * 5 % 32] = i + 1;
  if (fails) {
    free(c);
    GIVE_UP;
  }
  printf("%ld\n", d[0]);
}

static void comes_back(void)
{
  long *e = calloc(32, sizeof *e), *f = calloc(32, sizeof *f);
  for (int i = 0; i < 32; i++)
    e[i * 5 % 32] = f[i * 5 % 32] = i + 1;
  if (setjmp(back)) {
    printf("%ld\n", f[0]);
    return;
  }
  free(e);
  longjmp(back, 1);
}

int main(void)
{
  int g[LENGTH], h[LENGTH];
  int off[32], t[32];
  for (int i = 0; i < 32; i++)
    g[i * 5 % 32] = h[i * 5 % 32] = i + 1;
  int sum = 0; for (int i = 0; i < 32; i++) off[i * 5 % 32] = t[i * 5 % 32] = i; sum += t[1];
  for (int j = 0; j < 1024; j++)
    for (int i = 0; i < 32; i++)
      sum = sum / 2 + (counted[i][j] = i + j) + (stepped[i][j] = i * j + i);
  for (int j = 0; j < 1024; j++) {
    SHIFT(j);
    sum += stepped[2][j];
  }
  for (int j = 0; j < 1024; j++)
    sum += stepped[3][COLUMN(j)];
  SPAN(j, 0, 1024)
    sum += stepped[4][j];
  int *p = calloc(32, sizeof *p), *q = calloc(32, sizeof *q);
  INSPECT(q);
  for (int i = 0; i < 32; i++)
    p[i * 5 % 32] = q[i * 5 % 32] = i;
  sum += counted[1][WATCH(column)];
  printf("%d %d %zu\n", sum, calls, sizeof h);
  hidden_type();
  goes_on(1);
  comes_back();
}
