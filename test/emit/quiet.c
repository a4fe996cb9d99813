// No warning comes from a hint that Clang cannot follow, or from a tile that GCC sees overrun.
// DEFINE: %{optimize} = footprint optimize --cache L1=1K:4 --cache L2=8K:8
// RUN: %{optimize} %s -o %t.c 2>&1 | grep '5 of 5 nests rewritten'
// RUN: FileCheck %s < %t.c
// RUN: clang -O2 -Wall -Werror -c %t.c -o %t.o
// RUN: clang -O2 -g -Wall -Werror -ftrapping-math -c %t.c -o %t.o
// RUN: %{optimize} %s -o %t.traps.c -- -ftrapping-math
// RUN: clang -O2 -Wall -Werror -ftrapping-math -c %t.traps.c -o %t.o
// RUN: clang -Os -Wall -Werror -c %t.c -o %t.o
// RUN: gcc -O1 -Wall -Werror -c %t.c -o %t.o
// RUN: %{optimize} %t.c | cmp - %t.c
// CHECK: {{^ +}}FP_VECTOR_LOOP
// clang-format off
float p[900][900], q[900][900];
#define SIDE 64
double x[SIDE][SIDE], y[SIDE][SIDE], (*view)[SIDE] = x;

static void repeat(int n)
{
  for (long j = 0; j < 900; j++)
    for (long i = 0; i < n; i++)
      p[i][j] += 0.3 * q[i][j & 3];
}

void inlines(int n) { repeat(n); }

void triangle(int n, int margin)
{
  for (int i = 1; i < n - margin; i++)
    for (int j = 1; j <= i; j++)
      for (int k = 1; k < n - margin; k++)
        x[i][j] += 0.3 * y[i][k] * x[k][j] + 0.1 * view[i - 1][j + 1];
}

__attribute__((cold)) void seldom(int n)
{
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++)
      p[i][j] = 3 * q[i][j - 1] - q[i][j];
}

void one_line(int n)
{
  float one = 1; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) p[i][j] += 1; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) q[i][j] += one + p[i][j];
}
