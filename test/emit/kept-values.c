// Where a value wraps, the original loops run, and may read what an earlier run left in a temporary.
// RUN: footprint optimize %s --machine zen3 --fuse force -o %t.c 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc %t.marked.c -o %t.after && %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// PLAN-NOT: shrank
// PLAN: shrank exact
// PLAN: shrank fresh
// CHECK: limit
// CHECK-NEXT: byte
// CHECK-NEXT: truncated
// CHECK-NEXT: repeated
// CHECK-NEXT: no_wrap
// CHECK-NEXT: once
// clang-format off
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
#define ROW for (int c = 0; c < W; c++)
enum { H = 300, W = 2000 };
int in[H][W], out[H][W];

void limit(size_t rows, size_t last)
{
  static int kept[H][W];
  for (size_t r = 0; r < rows && r < last + 1; r++) ROW kept[r][c] = in[r][c] + 1;
  for (size_t r = 0; r < rows && r < last; r++) ROW out[r][c] += kept[r][c];
}

void byte(int first, int rows)
{
  static int kept[H][W];
  for (int r = first; r < rows; r++) ROW kept[r][c] = in[r][c] + 2;
  for (int r = first; r < rows; r++) ROW out[r][c] += kept[(unsigned char)r][c];
}

void truncated(long most, int rows)
{
  static int kept[H][W];
  for (int r = 0; r < rows && r < (int)most; r++) ROW kept[r][c] = in[r][c] + 3;
  for (int r = 0; r < rows && r < most; r++) ROW out[r][c] += kept[r][c];
}

void repeated(const unsigned *sizes)
{
  int kept[H][W];
  while (*sizes) {
    unsigned rows = *sizes++;
    for (unsigned r = 0; r < rows + 2; r++) ROW kept[r][c] = in[r][c] + 4;
    for (unsigned r = 0; r < rows + 1 && r < H; r++) ROW out[r][c] += kept[r][c];
  }
}

void no_wrap(size_t rows)
{
  static int exact[H][W];
  for (size_t r = 0; r < rows; r++) ROW exact[r][c] = in[r][c] + 5;
  for (size_t r = 1; r + 1 < rows; r++) ROW out[r][c] += exact[r - 1][c] + exact[r + 1][c];
}

void once(size_t rows)
{
  int fresh[H][W];
  for (size_t r = 0; r < rows; r++) ROW fresh[r][c] = in[r][c] + 6;
  for (size_t r = 1; r < rows - 1; r++) ROW out[r][c] += fresh[r - 1][c] + fresh[r + 1][c];
}

int main(void)
{
  static volatile int zero;
  for (int k = 0; k < H * W; k++)
    in[k / W][k % W] = k % 19;
  limit(H + zero, H + zero), limit(9 + zero, zero - 1);
  byte(zero, 250 + zero), byte(256 + zero, H + zero);
  truncated(H + zero, H + zero), truncated((1L << 32) + zero, 9 + zero);
  repeated((unsigned[]){H - 2, -2u, 0});
  no_wrap(H + zero), once(H + zero);
  long sum = 0;
  for (int k = 0; k < H * W; k++)
    sum += out[k / W][k % W];
  printf("%ld\n", sum);
}
