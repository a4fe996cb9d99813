// One allocated block may hold floats in some loops and integers in later ones.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 | FileCheck %s
// RUN: %t.new | diff %t.expected -
// CHECK: remark: fused 4 loops
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void both(int n, float *real, int *whole, const float *restrict from,
                                    float *restrict smooth, int *restrict steps)
{
  for (int i = 0; i < n; i++)
    real[i] = from[i] / 2;
  for (int i = 2; i < n; i++)
    smooth[i] = real[i - 2] + real[i];
  for (int i = 0; i < n; i++)
    whole[i] = (int)from[i];
  for (int i = 2; i < n; i++)
    steps[i] = whole[i] - whole[i - 2];
}

int main(void)
{
  volatile int n = 1 << 23;
  float *from = malloc(n * sizeof *from), *smooth = calloc(n, sizeof *smooth);
  int *steps = calloc(n, sizeof *steps);
  void *work = malloc(n * sizeof(float));
  for (int i = 0; i < n; i++)
    from[i] = i % 89;
  both(n, work, work, from, smooth, steps);
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += smooth[i];
  printf("%.1f\n", sum);
}
