// Names in new loops mean what they did, or the nest is left alone and the others are kept.
// RUN: footprint optimize %s --machine zen3 --fuse force -o %t.c 2>&1 | FileCheck %s
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: clang -w %s -o %t.before -lm && %t.before > %t.expected
// RUN: clang -O1 -w '-DRAN()=fprintf(stderr, "%%s\n", __func__)' %t.marked.c -o %t.after -lm
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --check-prefix=RAN --implicit-check-not={{.}} < %t.ran
// clang-format off
#include <math.h>
#include <stdio.h>

enum { SIDE = 600, rows = 590, scale = 3 };
#define LIMIT 580
#define EDGE (rows - 1)
#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
typedef double real;
typedef long position;
static double a[SIDE][SIDE];
static const int width = 570;
static int get_rows(void) { return rows; }
static int get_limit(void) { return LIMIT; }
static int get_edge(void) { return EDGE; }
static int get_width(void) { return width; }

// RAN: hidden_types
static void hidden_types(int n)
{
  real third;
  position i, j;
  {
    typedef float real;
    typedef signed char position;
    // CHECK: [[@LINE+1]]:5: rewritten
    for (j = 0; j < n; j++)
      for (i = 0; i < n; i++) {
        third = a[i][j] / 3;
        a[i][j] = third + (real)third + (position)i;
      }
  }
}

// RAN: redefined_type
#define SCALAR double
static void redefined_type(int n)
{
  SCALAR seventh;
#undef SCALAR
#define SCALAR float
  // CHECK: [[@LINE+1]]:3: rewritten
  NEST { seventh = a[i][j] / 7; a[i][j] = seventh + (SCALAR)seventh; }
}

static void hidden_sizes(int n, int width)
{
  // CHECK: [[@LINE+1]]:3: left alone: the 'width' that it depends on is hidden or redefined
  for (int j = 0; j < get_width(); j++) for (int i = 0; i < n; i++) a[i][j] += 1;
  for (int rows = 300; rows < n; rows *= 2) {
    // CHECK: [[@LINE+1]]:5: left alone: the 'rows' that
    for (int j = 0; j < get_rows(); j++) for (int i = 0; i < n; i++) a[i][j] += 2;
  }
  {
    enum { rows = 400 };
    // CHECK: [[@LINE+1]]:5: left alone: the 'EDGE' that
    for (int j = 0; j < get_edge(); j++) for (int i = 0; i < n; i++) a[i][j] += 3;
  }
  {
    typedef int rows;
    // CHECK: [[@LINE+1]]:5: left alone: its new loops would not compile
    for (int j = 0; j < get_rows(); j++) for (int i = 0; i < n; i++) a[i][j] += 4;
  }
#undef LIMIT
#define LIMIT 300
  // CHECK: [[@LINE+1]]:3: left alone: the 'LIMIT' that
  for (int j = 0; j < get_limit(); j++) for (int i = 0; i < n; i++) a[i][j] += 5;
}

// The variables become buffers, so they hide nothing.
// RAN: namesakes
static void namesakes(int n)
{
  // CHECK: [[@LINE+1]]:3: rewritten
  NEST {
    a[i][j] = (real) + a[i][j] * scale + fabs(a[i][j]);
    double real = a[i][j], scale = real / 2, fabs = scale / 2;
    a[i][j] = real - scale - fabs;
  }
}

// The second loop's variable is declared around both, and so gets another name.
// RAN: captured
static void captured(int n)
{
  // CHECK: [[@LINE+1]]:3: rewritten: fused
  for (int i = 0; i < n; i++) a[0][i] *= scale;
  for (int i = 0; i < n; i++) { double scale = a[0][i]; a[1][i] = scale / 2 + scale; }
}

int main(void)
{
  volatile int n = SIDE;
  for (int k = 0; k < SIDE * SIDE; k += 1 + k % 2)
    a[k / SIDE][k % SIDE] = 1.0 / (k + 1);
  hidden_types(n);
  redefined_type(n);
  hidden_sizes(n, 20);
  namesakes(n);
  captured(n);
  return fwrite(a, sizeof a, 1, stdout) != 1;
}
