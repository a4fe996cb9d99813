// _Generic, __builtin_choose_expr, __real__ and __imag__ can assign a variable or give its address.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: selected
// CHECK-NEXT: chosen
// CHECK-NEXT: part
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
enum { N = 136 };
double from[N][N], to[N][N], spare;

void selected(int n, int overlaps)
{
  double gain = 1, *knob = overlaps ? &_Generic(n, int: gain) : &spare;
  NEST { to[i][j] += from[i][j] * gain; if (i == 5 && j == 5) knob[0] = 2; }
}

void chosen(int n, int is_late)
{
  int first = 1, j = first;
  __builtin_choose_expr(1, first, n) += is_late;
  if (is_late)
    for (; j < n; j++) for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

void part(int n, int overlaps)
{
  double _Complex shift = 1;
  double *knob = overlaps ? &__real__ shift : &spare;
  NEST { to[i][j] += from[i][j] + shift; if (i == 5 && j == 5) knob[0] = 2; }
}

int main(void)
{
  void (*const kernels[])(int, int) = {selected, chosen, part};
  for (int i = 0; i < N * N; i++)
    from[i / N][i % N] = i;
  for (int run = 0; run < 6; run++) {
    kernels[run / 2](131, run % 2);
    double sum = 0;
    for (int i = 0; i < N * N; i++)
      sum += to[i / N][i % N];
    printf("%.0f\n", sum);
  }
}
