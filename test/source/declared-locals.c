// A comment reads a local that was just declared as the report does.
// RUN: footprint annotate %s --cache L1=32K:8 | FileCheck %s
// RUN: footprint annotate %s --cache L1=32K:8 --param n=802 --param t=2 | grep "100 misses in L1"
void f(int n, int t, double *a)
{
  int m = n - 2;
  // CHECK: {{^ +\* }}sizes: n, t (unknown
  for (int r = 0; r < t; r++)
    for (int i = 0; i < m; i++)
      a[i] += 1;
}
