// Each use that keeps source from being regrouped is named, and the file stays as it is.
//
// RUN: footprint optimize %s --cache L1=32K:8 --cache L2=1M:16 --regroup force -o %t.c -- -I %S/Inputs 2>%t.err
// RUN: FileCheck %s < %t.err
// RUN: diff %s %t.c

#include <stdlib.h>
#include <string.h>

#define N 1000000
#define ALSO_N 1000000
#define GATHER(first, second)                                                                      \
  for (int i = 0; i < N; i++)                                                                      \
  sum += first * second
#define QUOTED(value) (strlen(#value) + (value))
#define BOTH(element) (element + fields.element)

void use(const void *);
double sum;
int p[N];

// CHECK: left to you because a1 is passed to memset (line [[@LINE+5]])
static double a0[N], a1[N];
void cleared(void)
{
  GATHER(a0[p[i]], a1[p[i]]);
  memset(a1, 0, sizeof a1);
}

// CHECK: because the address of an element of b1 is taken
static double b0[N], b1[N];
void chosen(void)
{
  GATHER(b0[p[i]], b1[p[i]]);
  use(&_Generic(0, int: (b1[1])));
}

// CHECK: because c1 is used as a pointer, not with all its subscripts (line [[@LINE+2]])
static double c0[N], c1[N];
static struct { double *at; } table[] = {{c1 + 1}};
void in_table(void)
{
  GATHER(c0[p[i]], c1[p[i]]);
  use(table);
}

// CHECK: because d1 is used in the body of a macro
static double d0[N], d1[N];
#define FIRST d1[0]
void in_macro(void)
{
  GATHER(d0[p[i]], d1[p[i]]);
  sum += FIRST;
}

// CHECK: because e1 is used in an inactive #if branch (line [[@LINE+6]])
static double e0[N], e1[N];
void inactive(void)
{
  GATHER(e0[p[i]], e1[p[i]]);
#ifdef DEBUG
  sum += e1[0];
#endif
}

// CHECK: because f0 is volatile
static volatile double f0[N], f1[N];
void is_volatile(void)
{
  GATHER(f0[p[i]], f1[p[i]]);
}

// CHECK: because their sizes are not written alike
static double g0[N], g1[ALSO_N];
void unlike(void)
{
  GATHER(g0[p[i]], g1[p[i]]);
}

// CHECK: because a macro may quote or paste the name h1
static double h0[N], h1[N];
void quoted(void)
{
  GATHER(h0[p[i]], h1[p[i]]);
  sum += QUOTED(h1[0]);
}

// CHECK: because a macro uses the name i1 for two things
static double i0[N], i1[N];
void twice(void)
{
  struct { double i1[2]; } fields = {0};
  GATHER(i0[p[i]], i1[p[i]]);
  sum += BOTH(i1[0]);
}

// CHECK: because a pragma names j1
static double j0[N], j1[N];
void in_pragma(void)
{
#pragma omp parallel shared(j1)
  GATHER(j0[p[i]], j1[p[i]]);
}

// CHECK: because a string of alias names k1
#define SECOND_NAME "k" "1"
static double k0[N], k1[N];
extern double exported[N] __attribute__((alias(SECOND_NAME)));
void aliased(void)
{
  GATHER(k0[p[i]], k1[p[i]]);
}

// CHECK: because a string of asm names listed1
#define ADDRESS_TABLE ".data\n.quad\tlisted1\n.text"
static double listed0[N], listed1[N];
__asm__(ADDRESS_TABLE);
void in_assembly(void)
{
  GATHER(listed0[p[i]], listed1[p[i]]);
}

// CHECK: because the declaration of own0 is not a plain type
#define PER_THREAD
static PER_THREAD double own0[N], own1[N];
void empty_macro(void)
{
  GATHER(own0[p[i]], own1[p[i]]);
}

// CHECK: because what outer1 names depends on an #if
static double outer0[N], outer1[N];
void hidden_here(void)
{
  GATHER(outer0[p[i]], outer1[p[i]]);
#ifndef SHARED
  double outer1[2];
#endif
  use(outer1);
}

// CHECK: because a directive or a type lies between their declarations
typedef float number;
#define WIDEN typedef double number
void retyped(void)
{
  static number narrow[N];
  WIDEN;
  static number wide[N];
  GATHER(narrow[p[i]], wide[p[i]]);
}

// CHECK: because the initialiser of l1 is not a fully braced list of constants
static double l0[N][2], l1[N][2] = {1, 2, 3};
void elided(void)
{
  GATHER(l0[p[i]][0], l1[p[i]][0]);
}

// CHECK: because the address of an element of m1 is taken
static struct pair { float part[2]; } *unused;
static struct pair m0[N], m1[N];
void member(void)
{
  GATHER(m0[p[i]].part[0], m1[p[i]].part[0]);
  use(m1[1].part);
}

// CHECK: because they are not allocated one right after the other
void resized(int n)
{
  double *n0 = malloc(n * sizeof *n0);
  n *= 2;
  double *n1 = malloc(n * sizeof *n1);
  GATHER(n0[p[i]], n1[p[i]]);
}

// CHECK: because they are not freed one right after the other
void outlives(int n)
{
  double *o0 = malloc(n * sizeof *o0), *o1 = malloc(n * sizeof *o1);
  GATHER(o0[p[i]], o1[p[i]]);
  free(o0);
  sum += o1[0];
  free(o1);
}

// CHECK: because q1 is used as a pointer
double *returned(int n)
{
  double *q0 = malloc(n * sizeof *q0), *q1 = malloc(n * sizeof *q1);
  GATHER(q0[p[i]], q1[p[i]]);
  return q1;
}

// CHECK: because r1 is set more than once
void grown(int n)
{
  double *r0 = malloc(n * sizeof *r0), *r1 = malloc(n * sizeof *r1);
  GATHER(r0[p[i]], r1[p[i]]);
  r1 = realloc(r1, 2 * n * sizeof *r1);
}

// CHECK: because the size of s0 is not a plain count times a sizeof
void with_slack(int n)
{
  double *s0 = malloc(n * sizeof *s0 + 64), *s1 = malloc(n * sizeof *s1 + 64);
  GATHER(s0[p[i]], s1[p[i]]);
}

// CHECK: because their variable sizes may differ
void variable(int n)
{
  double t0[n];
  n++;
  double t1[n];
  GATHER(t0[p[i]], t1[p[i]]);
}

// CHECK: because the size of roomy0 is not a plain count times a sizeof
void with_room(int n)
{
  double *roomy0 = malloc(1.5 * n * sizeof(double));
  double *roomy1 = malloc(1.5 * n * sizeof(double));
  GATHER(roomy0[p[i]], roomy1[p[i]]);
}

// For an odd n, the blocks hold more than TWO_HALVES elements.
// CHECK: because the size of odd0 is not a plain count times a sizeof
#define TWO_HALVES n / 2 * 2
void with_halves(int n)
{
  double *odd0 = malloc(sizeof(double) * TWO_HALVES);
  double *odd1 = malloc(sizeof(double) * TWO_HALVES);
  GATHER(odd0[p[i]], odd1[p[i]]);
}

// CHECK: because a pragma turns off a loop that uses u0
static double u0[N], u1[N];
void turned_off(void)
{
#pragma footprint off
  for (int i = 0; i < N; i++)
    sum += u0[p[i]] * u1[p[i]];
}

// CHECK: because the size or the first value of v1 depends on v0
static double v0[N], v1[sizeof v0 / sizeof v0[0]];
void dependent(void)
{
  GATHER(v0[p[i]], v1[p[i]]);
}

// CHECK: because w1 is used at {{.*}}later.h:
static double w0[N], w1[N];
#include <later.h>
void in_header(void)
{
  GATHER(w0[p[i]], w1[p[i]]);
}
