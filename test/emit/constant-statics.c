// The overlap check leaves alone what no pointer can reach. Taking its address would stop
// compilers from folding it, and so change how its products round, even outside the nest.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c
// RUN: grep -v '^//' %t.c | FileCheck %s --check-prefix=TEXT --implicit-check-not='TYPE__)&'
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc -O2 -march=native %s -o %t.before && %t.before > %t.expected
// RUN: gcc -O2 -march=native %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines < %t.ran
// CHECK: plain
// CHECK-NEXT: member
// CHECK-NEXT: listed
// TEXT: {{^}}void listed
// TEXT: TYPE__)&rate
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
enum { N = 136 };
double from[N][N], to[N][N];
static double gain = 0.7, rate;
static struct { double gain; } setup = {0.7};

void plain(int n, double (*a)[N], double (*b)[N])
{
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = gain * b[i][j];
#ifdef DEBUG
  printf("%g\n", gain);
#endif
}

void member(int n, double (*a)[N], double (*b)[N])
{
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = setup.gain * b[i][j];
}

void listed(int n, double (*a)[N], double (*b)[N])
{
  rate = 2;
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = rate * b[i][j];
}

double *options[] = {&rate};

int main(void)
{
  void (*volatile kernels[])(int, double (*)[N], double (*)[N]) = {plain, member, listed};
  for (int f = 0; f < 3; f++)
    kernels[f](131, to, from);
  printf("%a %a\n", gain * gain - 0.49, setup.gain * setup.gain - 0.49);
}
