// Some releases of GCC would lose a rounding to float in unrolled loops, so they keep the original.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c 2>&1 | grep ':19:3: rewritten'
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: grep -c '^ .*__GNUC__ >= 14' %t.c | grep -x 4
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc -O2 '-DRAN()=' %t.marked.c -o %t.gcc && %t.gcc | cmp - %t.expected
// RUN: clang -O2 '-DRAN()=fputs("ran", stderr)' %t.marked.c -o %t.clang
// RUN: %t.clang 2> %t.ran | cmp - %t.expected
// RUN: grep ran %t.ran
// clang-format off
#include <stdio.h>
#include <stdlib.h>

enum { N = 270 };
double cells[N][N], weights[N][N], totals[N];

__attribute__((noinline)) void accumulate(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      cells[i][j] += (float)(0.182 * weights[i][j]);
      totals[i] += cells[i][j] * weights[i][j];
    }
}

float narrow[N];

__attribute__((noinline)) void through_memory(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      narrow[i] += 0.182 * weights[i][j];
}

double lost[N][N], kept[N][N];
float copy[N][N];

__attribute__((noinline)) void chained(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      kept[i][j] = copy[i][j] = weights[i][j];
}

static double residue(double exact, double rounded) { return exact - rounded; }

__attribute__((noinline)) void as_argument(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      lost[i][j] = residue(weights[i][j], (float)weights[i][j]);
}

int main(void)
{
  for (int i = 0; i < N * N; i++)
    weights[i / N][i % N] = (double)rand() / RAND_MAX;
  accumulate(N);
  through_memory(N);
  chained(N);
  as_argument(N);
  fwrite(kept, sizeof kept, 1, stdout);
  fwrite(lost, sizeof lost, 1, stdout);
  return fwrite(totals, sizeof totals, 1, stdout) + fwrite(narrow, sizeof narrow, 1, stdout) != 2;
}
