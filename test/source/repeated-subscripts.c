// A subscript's row is checked once for each domain, however many nests repeat it.
// RUN: not footprint simulate %s --cache L1=32K:8 --param n=39 --param m=40 2>&1 | FileCheck %s
// RUN: footprint simulate %s --cache L1=32K:8 --param n=39 --param m=39

// The last nest has the subscripts of the others, but its own bound.
// CHECK: it needs n <= 39 and m <= 39{{$}}

#define SWEEP(columns)                                                                             \
  for (int i = 0; i < 20; i++)                                                                     \
    for (int j = 0; j < (columns); j++)                                                            \
  a[i][j] += a[i][j + 1]

void sweeps(int n, int m, double a[20][40])
{
  SWEEP(n);
  SWEEP(n);
  SWEEP(n);
  SWEEP(m);
}
