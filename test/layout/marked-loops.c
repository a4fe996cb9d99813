// Arrays stay apart if a loop that is marked free of dependences writes one and uses it again.
// RUN: footprint optimize --machine zen3 --cache L1=1K:4 --cache L2=8K:8 %s -o %t.c 2>&1 | FileCheck %s
// RUN: clang -O2 -fopenmp-simd %s -o %t.before && %t.before > %t.expected
// RUN: clang -O2 -fopenmp-simd %t.c -o %t.after && %t.after | diff %t.expected -
// clang-format off
#include <stdio.h>
#include <stdlib.h>

#define N 200
#define PRAGMA(text) _Pragma(#text)
#define LANES PRAGMA(omp simd)
typedef double row[N];
int picks[8 * N * N + 1];
double picked;

// CHECK-DAG: regroup own_a and own_b by element{{.*}} writes own_b and uses it again
static double (*own_a)[N], (*own_b)[N];
void own(row *input, row *sums)
{
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) {
      sums[i][j] = own_a[i][j];
      own_b[i][j] = input[i][j];
      input[i][j] += 1;
      sums[i][j] += own_b[i][j];
    }
  for (int k = 0; k < 8 * N * N; k++)
    picked += own_a[picks[k]][picks[k + 1]] + own_b[picks[k]][picks[k + 1]];
}

// CHECK-DAG: regroup simd_a and simd_b by element{{.*}} writes simd_b and uses it again
static double (*simd_a)[N], (*simd_b)[N];
void simd(row *input, row *sums)
{
  for (int i = 0; i < N; i++)
#pragma omp simd
    for (int j = 0; j < N; j++) {
      sums[i][j] = simd_a[i][j];
      simd_b[i][j] = input[i][j];
      input[i][j] += 1;
      sums[i][j] += simd_b[i][j];
    }
  for (int k = 0; k < 8 * N * N; k++)
    picked += simd_a[picks[k]][picks[k + 1]] + simd_b[picks[k]][picks[k + 1]];
}

// CHECK-DAG: regroup macro_a and macro_b by element{{.*}} writes macro_b and uses it again
static double (*macro_a)[N], (*macro_b)[N];
void macro(row *input, row *sums)
{
  for (int i = 0; i < N; i++)
    LANES for (int j = 0; j < N; j++) {
      sums[i][j] = macro_a[i][j];
      macro_b[i][j] = input[i][j];
      input[i][j] += 1;
      sums[i][j] += macro_b[i][j];
    }
  for (int k = 0; k < 8 * N * N; k++)
    picked += macro_a[picks[k]][picks[k + 1]] + macro_b[picks[k]][picks[k + 1]];
}

// CHECK-DAG: regroup called_a and called_b by element{{.*}} writes called_b and uses it again
static double (*called_a)[N], (*called_b)[N];
static double peek(int i, int j) { return called_b[i][j]; }
void called(row *input, row *sums)
{
  for (int i = 0; i < N; i++)
#pragma omp simd
    for (int j = 0; j < N; j++) {
      called_b[i][j] = input[i][j] + called_a[i][j];
      sums[i][j] = peek(i, j);
    }
  for (int k = 0; k < 8 * N * N; k++)
    picked += called_a[picks[k]][picks[k + 1]] + called_b[picks[k]][picks[k + 1]];
}

// CHECK-DAG: regrouped last_a and last_b by element
static double (*last_a)[N], (*last_b)[N];
void last(row *input, row *sums)
{
  for (int i = 0; i < N; i++)
#pragma omp simd
    for (int j = 0; j < N; j++) {
      sums[i][j] += last_a[i][j] + last_b[i][j];
      last_b[i][j] += input[i][j];
    }
  for (int k = 0; k < 8 * N * N; k++)
    picked += last_a[picks[k]][picks[k + 1]] + last_b[picks[k]][picks[k + 1]];
}

double numbers[N][N], totals[N][N];

int main(void)
{
  void (*volatile const steps[])(row *, row *) = {own, simd, macro, called, last};
  own_a = calloc(N, sizeof *own_a);
  own_b = calloc(N, sizeof *own_b);
  simd_a = calloc(N, sizeof *simd_a);
  simd_b = calloc(N, sizeof *simd_b);
  macro_a = calloc(N, sizeof *macro_a);
  macro_b = calloc(N, sizeof *macro_b);
  called_a = calloc(N, sizeof *called_a);
  called_b = calloc(N, sizeof *called_b);
  last_a = calloc(N, sizeof *last_a);
  last_b = calloc(N, sizeof *last_b);
  for (int step = 0; step < 5; step++) {
    numbers[7][9] += 5;
    steps[step](numbers, totals);
    printf("%.0f\n", totals[7][9]);
  }
}
