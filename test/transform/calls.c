// Both routes see through calls of functions that hold loops, and keep the bits.
// DEFINE: %{flags} = -I%S -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment \
// DEFINE:   -Wno-unknown-pragmas
// DEFINE: %{link} = %t.driver.o -lm -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -lm -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-cache=L1=32K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=128K:8 %s 2> %t.remarks %{link}
// RUN: sort -s -t: -k2,2n %t.remarks | FileCheck %s
// RUN: footprint optimize --machine zen3 --cache L1=32K:8 --cache L2=128K:8 %s -o %t.c -- %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: clang %{flags} %t.c %{link}
// RUN: gcc %{flags} -O1 -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// RUN: grep -v '^ *//' %t.c | FileCheck %s --check-prefix=TEXT
// RUN: footprint optimize --machine zen3 --cache L1=32K:8 --cache L2=128K:8 %t.c -- %{flags} | diff %t.c -
// clang-format off
#include "Inputs/calls.h"
#define AT(array, i, j) array[(i) * n + (j)]

static double dot(int n, const double *x, int x_step, const double *y, int y_step)
{
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += x[k * x_step] * y[k * y_step];
  return sum;
}

// The original loops keep their call.
// TEXT: void by_dots
// TEXT: Rewritten by footprint
// TEXT: a[i * n + j] -= 2 * dot(n, b + i * n, 1,
// TEXT-NEXT: b + j, n);
void by_dots(int n, double *a, double *b)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] -= 2 * dot(n, b + i * n, 1,
                              b + j, n);
}

void by_rows(int n, double *a, double *b)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}unrolled and jammed
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      add_scaled(n, b[i * n + k], &b[k * n], a + i * n);
}

static void apply(int n, const double *matrix, const double *x, double *y)
{
  for (int i = 0; i < n; i++) {
    const double own = dot(n, matrix + i, n, x, 1);
    y[i] = own;
  }
}

void two_deep(int n, double *a, double *b)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}unrolled and jammed
  for (int i = 0; i < n; i++)
    apply(n, b, b + i * n, a + i * n);
}

static void sweep(int n, double to[n][n], double from[n][n])
{
  int i, j;
  for (i = 1; i < n - 1; i++)
    for (j = 1; j < n - 1; j++)
      to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
}

void there_and_back(int side, double a[side][side], double b[side][side])
{
  // CHECK: [[@LINE+1]]:3: {{.*}}skewed
  for (int t = 0; t < side / 8; t++) {
    sweep(side, b, a);
    sweep(side, a, b);
  }
}

static void flat_sweep(int n, double *to, const double *from)
{
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      AT(to, i, j) = (AT(from, i - 1, j) + AT(from, i + 1, j) + AT(from, i, j - 1) + AT(from, i, j + 1)) / 4;
}

void swapping(int n, double *a, double *b)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}skewed
  for (int t = 0; t < n / 8; t++) {
    flat_sweep(n, b, a);
    double *old = a;
    a = b;
    b = old;
  }
}

// In each of the rest, the function's text would mean something else at the call.
static double weight = 3;
static void weigh(int n, double *x) { for (int k = 0; k < n; k++) x[k * n] *= weight; }

void hides_global(int n, double *a, double *b)
{
  double weight = n ? *b : 0;
  // SOURCE: [[@LINE+1]]:3: left alone: the call to 'weigh'
  for (int j = 0; j < n; j++)
    weigh(n, a + j);
  if (n)
    *b = weight + 1;
}

#define STEP(x) (x + 1)
static void advance(int n, double *x) { for (int k = 0; k < n; k++) x[k * n] = STEP(x[k * n]); }
#undef STEP
#define STEP(x) (x - 1)

void redefines(int n, double *a, double *b)
{
  // SOURCE: [[@LINE+1]]:3: left alone: the call to 'advance'
  for (int j = 0; j < n; j++)
    advance(n, a + j);
}

#define CURRENT x[j * n]
static void halve(int n, double *x) { for (int j = 0; j < n; j++) CURRENT /= 2; }

void macro_names_local(int n, double *a, double *b)
{
  // SOURCE: [[@LINE+1]]:3: left alone: the call to 'halve'
  for (int j = 0; j < n; j++)
    halve(n, a + j);
}

static void down_column(int m, int j, double x[m][m]) { for (int i = 0; i < m; i++) x[i][j] += i; }

void other_rows(int n, double a[n][n], double b[n][n])
{
  // SOURCE: [[@LINE+1]]:3: left alone: the call to 'down_column'
  for (int j = 0; j < n / 2; j++)
    down_column(n / 2, j, a);
}

static void shift(int n, double *x) { for (int k = 0; k < n; k++) x[k * n] += weight; }

void private_copy(int n, double *a, double *b)
{
#pragma omp parallel firstprivate(weight) num_threads(1)
  {
    weight += 0;
    // SOURCE: [[@LINE+1]]:5: left alone: the call to 'shift'
    for (int j = 0; j < n; j++)
      shift(n, a + j);
  }
}

static void add_to(int n, double *x, int what) { for (int k = 0; k < n; k++) x[k * n] += what; }

void reads_line(int n, double *a, double *b)
{
  // SOURCE: [[@LINE+1]]:3: left alone: the call to 'add_to'
  for (int j = 0; j < n; j++)
    add_to(n, a + j,
           __LINE__);
}

unsigned static int above(int n, const double *x)
{
  int count = 0;
  for (int k = 0; k < n; k++)
    count += x[k * n] > 0.5;
  return count;
}

void unsigned_result(int n, double *a, double *b)
{
  for (int j = 0; j < n; j++)
    a[j] = above(n, b + j) - 1000;
}

// With its arguments in place, the test would look pointless.
static void blend(int n, double *x, const double *extra, int j, int every)
{
  for (int k = 0; k < n; k++)
    x[k * n + j] += (extra ? extra[k] : 0) + (j && every);
}

void no_warnings(int n, double *a, double *b)
{
  static double extra[300] = {1, 2};
  for (int j = 0; j < n; j++)
    blend(n, a, extra, j, 2);
}

// The parameter is a copy, and the result is rounded to its type.
static float count_down(int n, const double *x, int step)
{
  double sum = 0;
  while (n--)
    sum += x[n * step];
  return sum;
}

void copies(int n, double *a, double *b)
{
  for (int j = 0; j < n; j++)
    a[j] = count_down(n, b + j, n) + n;
}

void (*const kernels[])(int, double *, double *) = {by_dots, by_rows, two_deep, there_and_back,
    swapping, hides_global, redefines, macro_names_local, other_rows, copies,
    private_copy, reads_line, unsigned_result, no_warnings, 0};
