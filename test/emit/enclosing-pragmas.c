// Pragmas on the blocks, the function and the file around a nest count.
// RUN: footprint optimize %s --cache L1=2K:8 -o %t.c -- -fopenmp 2>&1 | FileCheck %s
// RUN: gcc -fopenmp -fsyntax-only %t.c
// clang-format off
#ifndef _OPENMP
#error -fopenmp defines it
#endif
#define N 600
double a[N][N];
#define NEST for (int j = 0; j < N; j++) for (int i = 0; i < N; i++)
#define IN_TEAM _Pragma("omp parallel")

// CHECK: :[[#@LINE+1]]:{{.*}} left alone: it is compiled for an accelerator
static void called(void) { NEST a[i][j] += i; }
static void between(void) { called(); }

void blocks(int n)
{
#pragma acc parallel
  if (n) {
    // CHECK: :[[#@LINE+1]]:{{.*}} left alone: it is compiled for an accelerator
    NEST a[i][j] += i;
  }
#pragma omp target teams
  { between(); }
  // CHECK: :[[#@LINE+1]]:{{.*}} left alone: a _Pragma applies to a block around it
  IN_TEAM { NEST a[i][j] += i; }
#pragma omp target data map(a)
  // CHECK: :[[#@LINE+1]]:{{.*}} rewritten:
  { NEST a[i][j] += i; }
#pragma omp parallel
#pragma omp single
  // CHECK: :[[#@LINE+1]]:{{.*}} rewritten:
  { NEST a[i][j] += i; }
#pragma vendor region
  // CHECK: :[[#@LINE+1]]:{{.*}} left alone: another tool's pragma applies to a block around it
  { NEST a[i][j] += i; }
}

void clauses(int n, int ld, double b[n][ld])
{
#pragma omp task default(none) shared(n, b)
  // CHECK: :[[#@LINE+1]]:{{.*}} left alone: an OpenMP 'default' clause
  { for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) b[i][j] = 0; }
#pragma omp parallel private(ld)
  // CHECK: :[[#@LINE+1]]:{{.*}} left alone: OpenMP gives each thread its own 'ld'
  { for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) b[i][j] = 0; }
}

#pragma omp declare target
void by_prototype(void);
#pragma omp end declare target
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: it is compiled for an accelerator
void by_prototype(void) { NEST a[i][j] += i; }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: it is compiled for an accelerator
void by_list(void) { NEST a[i][j] += i; }
#pragma omp declare target to(by_list)
#pragma acc routine seq
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: it is compiled for an accelerator
void routine(void) { NEST a[i][j] += i; }

void environment(int n)
{
#pragma STDC FENV_ACCESS ON
  // CHECK: :[[#@LINE+1]]:{{.*}} left alone: a pragma lets the program observe
  if (n) NEST a[i][j] += i;
}

// CHECK: :[[#@LINE+1]]:{{.*}} rewritten:
void host(void) { NEST a[i][j] += i; }
