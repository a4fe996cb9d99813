// A load that a helper or a field hides cannot be sent to a copy. The plan does without that copy,
// and keeps the buffer that its sum needs.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: clang -O1 %s -o %t.before && %t.before > %t.expected
// RUN: clang -O1 -Wall -Wused-but-marked-unused -Werror '-DRAN()=fputs("ran\n", stderr)' \
// RUN:   %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: grep -c ran %t.ran | grep -x 2
// clang-format off
#include <stdio.h>
#include <stdlib.h>

typedef struct { float value; } cell;

static float at(const float *matrix, int width, int row, int column)
{
  return matrix[row * width + column];
}

void through_calls(int n, float *restrict out, const float *left, const float *right)
{
  // CHECK: [[@LINE+1]]:3: rewritten: {{.*}}its own sum
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += at(left, n, i, k) * at(right, n, k, j);
      out[i * n + j] = sum;
    }
}

void through_fields(int n, float *restrict out, const float *left, const cell *right)
{
  // CHECK: [[@LINE+1]]:3: rewritten: {{.*}}its own sum
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += left[i * n + k] * right[k * n + j].value;
      out[i * n + j] = sum;
    }
}

int main(void)
{
  volatile int n = 203;
  static float in[203 * 203], out[2][203 * 203];
  static cell cells[203 * 203];
  for (int i = 0; i < n * n; i++)
    cells[i].value = in[i] = 1.0f / (float)(1 + rand() % 97);
  through_calls(n, out[0], in, in);
  through_fields(n, out[1], in, cells);
  return fwrite(out, sizeof out, 1, stdout) != 1;
}
