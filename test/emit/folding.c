// Operands that unrolling or peeling could turn into constants keep their rounding.
// DEFINE: %{optimize} = footprint optimize %s --machine zen3
// DEFINE: %{cc} =
// DEFINE: %{same} = %{cc} %s -lm -o %t.before && %t.before > %t.expected && \
// DEFINE:   %{cc} '-DRAN()=fputs("ran\n", stderr)' %t.marked.c -lm -o %t.after && \
// DEFINE:   %t.after 2> %t.ran | cmp - %t.expected && grep -c ran %t.ran | grep -x 1
// RUN: %{optimize} -o %t.c 2>&1 | FileCheck %s
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// REDEFINE: %{cc} = clang -O2 -march=native -Wall -Werror
// RUN: %{same}
// REDEFINE: %{cc} = gcc -O2 -std=c17 -Wall -Wno-comment -Werror
// RUN: %{same}
// RUN: %{optimize} --function window -o %t.c -- -ffp-contract=off 2>&1 | grep '1 of 1 nests'
// clang-format off
#include <math.h>
#include <stdio.h>

double a[400][400], b[400][400], c[400][400];

// The rows that register tiles leave over have constant numbers.
// CHECK: [[@LINE+3]]:3: rewritten: {{.*}}unrolled and jammed
void ramp(int n)
{
  for (int i = 0; i < 305; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[k][j] * (i * 0.1 - 30.3);
}

// CHECK: [[@LINE+3]]:3: left alone: how 'sin' rounds a constant
void wave(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double x = i * 0.37;
      b[i][j] = a[i][j] + sin(x);
    }
}

// CHECK: [[@LINE+3]]:3: left alone: how a product of constants and a sum are rounded
void window(int n)
{
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++)
      for (int k = i - 1; k <= i + 1; k++)
        b[i][j] += a[k][j] * ((k - i + 4) * 0.3 + 0.7);
}

// CHECK: [[@LINE+4]]:3: left alone: how a product of constants and a sum are rounded
static const double taps[3] = {0.1, 0.7, 0.3};
void table(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 3; k++)
        b[i][j] += a[i + k][j] * (taps[k] * 0.3 + 0.7);
}

// CHECK: [[@LINE+4]]:3: left alone: how a product of constants and a sum are rounded
static double step = 0.3;
void addend(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 3; k++)
        b[i][j] += a[i + k][j] * (step * 0.7 + k);
}

// The reason stays, though no plan without a buffer for the sum would pay.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 --function harmonics -o %t.c 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CALL
// CALL: [[@LINE+3]]:3: left alone: how 'cos' rounds a constant
void harmonics(int n, double (*restrict to)[n], double (*restrict from)[n])
{
  for (int j = 0; j < n - 4; j++)
    for (int i = 0; i < n - 4; i++) {
      double sum = 0;
      for (int k = 0; k < 3; k++)
        for (int l = 0; l < 4; l++)
          sum += from[i + k][j + l] * cos(k * 0.9);
      to[i][j] = sum;
    }
}

int main(void)
{
  volatile int n = 350;
  for (int i = 0; i < 400 * 400; i++)
    a[i / 400][i % 400] = 1.0 / (3 + i % 97);
  ramp(n);
  wave(n);
  for (int i = 0; i < n; i++)
    printf("%a %a\n", b[i][7], c[i][7]);
}
