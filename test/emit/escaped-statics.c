// A static variable may change through a table, in a header, or in another build.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc -DTUNE %s -o %t.before && %t.before > %t.expected
// RUN: gcc -DTUNE -I%S %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: by_table
// CHECK-NEXT: by_header
// CHECK-NEXT: by_branch
// CHECK-NEXT: by_macro
// CHECK-NEXT: untouched
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
enum { N = 136 };
int from[N][N], to[N][N];
static int in_table = 1, in_header = 1, in_branch = 1, in_macro = 1, gain = 3, bias = 3, unit = 3;
#include "Inputs/advance.h"

struct { int *value; } options[] = {{&in_table}, {&gain},
#ifdef TUNE
                                    {&bias},
#endif
};
#ifdef TUNE
#define TUNING(step) step
#else
#define TUNING(step)
#endif

static void tune(void)
{
#ifdef TUNE
  in_branch++;
#endif
  TUNING(in_macro++);
}

void by_table(int n)
{
  int j = in_table;
  ++*options[0].value;
  for (; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

void by_header(int n)
{
  int j = in_header;
  advance();
  for (; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

void by_branch(int n)
{
  int j = in_branch;
  tune();
  for (; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

void by_macro(int n)
{
  int j = in_macro;
  tune();
  for (; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

static int amplify(int v) { return v * gain; }
static int shift(int v) { return v + bias; }
static int scale(int v) { return v * unit; }

void read_by_helper(int n)
{
  int *knob = options[1].value;
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {
    to[i][j] += amplify(from[i][j]);
    if (i == 5 && j == 5) knob[0] = 7;
  }
}

void skipped_address(int n)
{
  int *knob = options[sizeof options / sizeof *options - 1].value;
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {
    to[i][j] += shift(from[i][j]);
    if (i == 5 && j == 5) knob[0] = 7;
  }
}

void untouched(int n)
{
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += scale(from[i][j]);
}

int main(void)
{
  void (*const kernels[])(int) = {by_table, by_header, by_branch, by_macro,
                                  read_by_helper, skipped_address, untouched};
  for (int i = 0; i < N * N; i++)
    from[i / N][i % N] = i;
  for (int f = 0; f < 7; f++) {
    kernels[f](131);
    long sum = 0;
    for (int i = 0; i < N * N; i++)
      sum += to[i / N][i % N];
    printf("%ld\n", sum);
  }
}
