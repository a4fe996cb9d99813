// What the flags, the target and the user's own names mean for a layout change.
//
// DEFINE: %{optimize} = footprint optimize %s --cache L1=32K:8 --regroup force -o %t.c
// DEFINE: %{ir} = clang -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o -
// DEFINE: %{pass} = opt -load-pass-plugin %plugin -passes='footprint-layout<cache=L1=32K:8;regroup=force>' -S
//
// A macro has the group's name. Only malloc is called, and the output is C89.
// RUN: sed 's|^//.*||' %s > %t.old.c
// RUN: footprint optimize %t.old.c --cache L1=32K:8 --regroup force -o %t.c -- -std=c89 -Dx_y=1 2>&1 | FileCheck %s --check-prefix=C89
// RUN: not grep calloc %t.c
// RUN: gcc -std=c89 -pedantic -Wall -Wextra -Werror -Dx_y=1 %t.c -o %t.new
// RUN: gcc %s -o %t.old && %t.old > %t.expected && %t.new | diff %t.expected -
// C89-DAG: regrouped x and y by element{{.*}} x_y_2[N]
// C89-DAG: regrouped u and v
// C89-DAG: their first values would need designators
//
// RUN: %{optimize} -- -ffreestanding 2>&1 | grep "the flags say that malloc may not be the C library's"
// RUN: %{optimize} -- -include %S/Inputs/renamed.h 2>&1 | grep 'a pragma names x'
// RUN: sed 's/^.. OFFLOAD/#pragma omp target/' %s > %t.target.c
// RUN: footprint optimize %t.target.c --cache L1=32K:8 -o %t.c 2>&1 | grep 'the file has code for a device'
// RUN: diff %t.target.c %t.c
//
// RUN: %{ir} | %{pass} | grep 'x_y.footprint ='
// RUN: %{ir} -fno-builtin | %{pass} | not grep atomicrmw
// RUN: %{ir} | sed '$a module asm ".quad x"' | %{pass} | not grep x_y.footprint
// RUN: %{ir} | sed 's/^target triple.*/target triple = "nvptx64-nvidia-cuda"/' | %{pass} 2>/dev/null | FileCheck %s --check-prefix=DEVICE
// DEVICE: @x = internal global

#include <stdio.h>
#include <stdlib.h>

#define N 100000

static double x[N], y[N];
static int low[N] = {1, 2}, high[N] = {3};

int main(int count, char **words)
{
  unsigned n = (unsigned)count * N;
  double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
  double sum = 0;
  long i;
  if (!u || !v || !words)
    abort();
  for (i = 0; i < N; i++)
    u[i] = v[i] = i % 7;
// OFFLOAD
  for (i = 0; i < N; i++) {
    long k = i * (i ^ 5) % N;
    sum += x[k]++ + y[k]-- + u[k] * v[k] + low[k] * high[k];
  }
  printf("%f\n", sum);
  free(u);
  free(v);
  return 0;
}
