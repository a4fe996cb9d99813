// A later -D can turn a function of the maths library into one that has state.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c
// RUN: sed '/^ *} else$/{N;/\n#/s/^/puts("new loops");/}' %t.c > %t.marked.c
// RUN: gcc %t.marked.c -lm -o %t.same && %t.same | grep 'new loops'
// RUN: gcc -Dsqrt=counted %s -o %t.before && %t.before > %t.expected
// RUN: gcc -Dsqrt=counted %t.marked.c -o %t.after && %t.after | cmp - %t.expected
#include <math.h>
#include <stdio.h>

double a[600][600];

double counted(double x)
{
  static int calls;
  return x + calls++;
}

int main(void)
{
  for (int j = 0; j < 600; j++)
    for (int i = 0; i < 600; i++)
      a[i][j] = sqrt(a[i][j]);
  printf("%g\n", a[1][2]);
}
