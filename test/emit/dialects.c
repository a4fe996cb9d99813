/* C89 is rewritten as C89, with no new warning, whatever macros it has.
DEFINE: %{strict} = -O1 -std=c89 -pedantic-errors -Wall -Wextra -Wshadow -Wnested-externs -Wundef \
DEFINE:   -Wredundant-decls -Wdeclaration-after-statement -Wdouble-promotion -Werror
RUN: footprint optimize %s --machine zen3 --cache L1=2K:8 --cache L2=16K:8 -o %t.c -- -std=c89 2>&1 | FileCheck %s
RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
RUN: gcc %s -o %t.before && %t.before > %t.expected
RUN: gcc %{strict} '-DRAN()=fputs("ran\n", stderr)' %t.marked.c -o %t.after
RUN: %t.after 2> %t.ran | cmp - %t.expected
RUN: grep -c ran %t.ran | grep -x 3
RUN: clang %{strict} -Wcomma -fsyntax-only %t.c
RUN: clang %{strict} -fsyntax-only -Dunroll=8 -Ddisable=0 -Dvectorize=1 '-Dassume_safety(x)' %t.c
RUN: gcc %{strict} -fsyntax-only -Divdep=1 -DGCC=2 -Ddiagnostic=3 -Dpush=4 %t.c
RUN: footprint optimize %s --machine zen3 --cache L1=2K:8 --cache L2=16K:8 -- -Dunroll=8 -Dloop=1 -Dslot=2 -Drow=3 \
RUN:   2>&1 > %t.macros.c | FileCheck %s

Nor does Clang complain of a loop that it cannot vectorise.
RUN: clang -O2 -Werror -fsanitize=undefined -c %t.c -o %t.o
RUN: clang -O2 -Werror -ftrapv -g -c %t.c -o %t.o
RUN: footprint optimize %s --machine zen3 --cache L1=2K:8 --cache L2=16K:8 -o %t.strict.c -- -frounding-math
RUN: clang -O2 -Werror -frounding-math -c %t.strict.c -o %t.o
CHECK: 3 of 4 nests rewritten
*/
/* clang-format off */
#include <stdio.h>

#define N 250
static double pool[3][N][N];

static void product(int n, double c[N][N], double a[N][N], double b[N][N])
{
  int i, j, k;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static int rows(int n, double **to, double **from)
{
  int i, j;
  for (j = 0; j < n; j++)
    for (i = 0; i < n; i++)
      to[i][j] += from[i][j];
  return j;
}

static void walk(int n, double *out, const double *in)
{
  int i, j;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      *out++ += in[j * n + i];
}

int main(void)
{
  volatile int n = N;
  double *to[N], *from[N];
  int i;
  for (i = 0; i < 3 * N * N; i++) {
    pool[i / (N * N)][i / N % N][i % N] = 1.0 / (1 + i % 97);
    to[i % N] = pool[0][i % N];
    from[i % N] = pool[1][i % N];
  }
  product(n, pool[0], pool[1], pool[2]);
  printf("%d\n", rows(n, to, from));
  walk(n, pool[1][0], pool[0][0]);
  return fwrite(pool, sizeof pool, 1, stdout) != 1;
}
