// A layout stays as it is if another build's macros could tell the difference.
// DEFINE: %{optimize} = footprint optimize %t.in.c --cache L1=32K:8 --regroup force -o %t.c 2>&1
// RUN: cp %s %t.in.c && %{optimize} | FileCheck %s --check-prefixes=CHECK,HEAP
// RUN: gcc -DOTHER %s -o %t.old && gcc -DOTHER %t.c -o %t.new
// RUN: %t.old > %t.expected && %t.new | diff %t.expected -
// RUN: sed 's/^.. COUNTED/#define free(p) (puts("freed"), free(p))/' %s > %t.in.c
// RUN: %{optimize} | not grep 'regrouped u'
// CHECK-DAG: in another build NAMED may quote a
// CHECK-DAG: in another build peek may quote c
// CHECK-DAG: regrouped e and f
// HEAP-DAG: regrouped u and v
#include <stdio.h>
#include <stdlib.h>

#define N 100000
#ifdef OTHER
#define SHOW(x) printf("%s %g\n", #x, x)
#define peek(x) printf("%g\n", (&(x))[1])
#define TWICE(x) ((x) * 2)
// COUNTED
#else
#define SHOW(x) (void)(x)
#define TWICE(x) ((x) + (x))
static void peek(double x)
{
  (void)x;
}
#endif
#define NAMED(x) SHOW(x)

static double a[N], b[N], c[N], d[N], e[N], f[N];
int at[N];

int main(void)
{
  double *u = calloc(N, sizeof *u), *v = calloc(N, sizeof *v);
  double sum = 0;
  for (long i = 0; i < N; i++)
    at[i] = i * 7919 % N;
  for (long i = 0; i < N; i++)
    sum += a[at[i]]++ + b[at[i]]--;
  for (long i = 0; i < N; i++)
    sum += c[at[i]]++ + d[at[i]]--;
  for (long i = 0; i < N; i++)
    sum += TWICE(e[at[i]]) + f[at[i]]--;
  for (long i = 0; i < N; i++)
    sum += u[at[i]] + v[at[i]];
  NAMED(a[1]);
  peek(c[0]);
  printf("%g\n", sum);
  free(u);
  free(v);
}
