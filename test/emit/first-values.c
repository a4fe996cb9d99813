// A counter may start beyond 32 bits, or where another thread or no task left it.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c -- -fopenmp
// RUN: sed '/^ *} else$/{N;/\n#/s/^/fprintf(stderr, "%%s\\n", __func__);/}' %t.c > %t.marked.c
// RUN: gcc -fopenmp %s -o %t.before && %t.before > %t.expected
// RUN: gcc -fopenmp %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: in_turns
// CHECK-NEXT: in_turns
// CHECK-NEXT: after_task
// CHECK-NEXT: after_operator
// clang-format off
#include <stdio.h>

#define TASK _Pragma("omp task if(0)")
enum { N = 136 };
long from[N][N], to[N][N], stream[3 * N * N];

void far_start(int n)
{
  long k = 5L << 32;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++, k++)
      to[i][j] += from[i][j] + stream[k - (5L << 32)];
}

void wide_mask(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if ((i & 0xffffffffL) > 3)
        to[i][j] += from[i][j];
}

void in_turns(int n)
{
  int k = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp critical
    {
      for (int j = 0; j < n; j++, k++)
        for (int i = 0; i < n; i++)
          to[i][j] += from[i][j] + stream[k];
    }
  }
}

void after_task(int n)
{
  int k = n;
#pragma omp task if(0)
  k = 0;
  fflush(stdout);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i][j] += from[i][j] + stream[k++];
}

void after_operator(int n)
{
  int k = n;
  TASK k = 0;
  fflush(stdout);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i][j] += from[i][j] + stream[k++];
}

int main(void)
{
  void (*const kernels[])(int) = {far_start, wide_mask, in_turns, after_task, after_operator};
  for (int i = 0; i < 3 * N * N; i++)
    stream[i] = from[i / N % N][i % N] = i;
  for (int f = 0; f < 5; f++) {
    kernels[f](131);
    printf("%ld %ld\n", to[0][0], to[70][90]);
  }
}
