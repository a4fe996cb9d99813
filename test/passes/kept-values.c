// The original loops run when the check fails, and may then read what an earlier call left in a
// temporary. Such a temporary does not shrink; one that is set before use at all sizes does.
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: clang -O2 %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-fuse=force \
// RUN:   -mllvm -polly-codegen-emit-rtc-print -Rpass=footprint 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: clipped{{.*}}RTC: -1
// CHECK: F: clipped{{.*}}RTC: 0
// CHECK: F: ring{{.*}}RTC: -1
// CHECK: F: ring{{.*}}RTC: 0
// CHECK: F: inner{{.*}}RTC: -1
// CHECK: F: limited{{.*}}RTC: -1
// CHECK: F: limited{{.*}}RTC: 0
// CHECK: F: between{{.*}}RTC: -1
#include <stdio.h>

enum { W = 20000, H = 120 };
double in[H * W], out[H * W];

__attribute__((noinline)) void clipped(int rows, int pitch, int width)
{
  static double kept[H * W];
  // PLAN: :[[@LINE+1]]:{{.*}}did not shrink
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < width; c++)
      if (c < pitch)
        kept[r * pitch + c] = in[r * pitch + c] + 3;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < width; c++)
      out[r * width + c] += kept[r * pitch + c];
}

__attribute__((noinline)) void ring(unsigned first, int rows)
{
  static double kept[300 * W];
  // PLAN: :[[@LINE+1]]:{{.*}}did not shrink
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < W; c++)
      kept[(first + r) * W + c] = in[r * W + c] + 5;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < W; c++)
      out[r * W + c] += kept[(unsigned char)(first + r) * W + c];
}

__attribute__((noinline)) void inner(size_t rows, size_t width)
{
  static double scratch[H][W];
  // PLAN: :[[@LINE+1]]:{{.*}}shrank
  for (size_t r = 0; r < rows; r++)
    for (size_t c = 0; c < width; c++)
      scratch[r][c] = in[r * W + c] + 7;
  for (size_t r = 1; r < rows - 1; r++)
    for (size_t c = 0; c < width; c++)
      out[r * W + c] += scratch[r - 1][c] - scratch[r + 1][c];
}

// A size that bounds no loop may be huge, and then wraps.
__attribute__((noinline)) void limited(size_t rows, size_t last)
{
  static double kept[H][W];
  // PLAN: :[[@LINE+1]]:{{.*}}did not shrink
  for (size_t r = 0; r < rows; r++)
    if (r < last + 1)
      for (int c = 0; c < W; c++)
        kept[r][c] = in[r * W + c] + 9;
  for (size_t r = 0; r < rows; r++)
    if (r < last)
      for (int c = 0; c < W; c++)
        out[r * W + c] += kept[r][c];
}

__attribute__((noinline)) void between(int first, int end)
{
  static double scratch[H][W];
  // PLAN: :[[@LINE+1]]:{{.*}}shrank
  for (int r = first; r < end; r++)
    for (int c = 0; c < W; c++)
      scratch[r][c] = in[r * W + c] + 11;
  for (int r = first + 1; r < end - 1; r++)
    for (int c = 0; c < W; c++)
      out[r * W + c] += scratch[r - 1][c] + scratch[r + 1][c];
}

int main(void)
{
  static volatile int zero;
  for (int i = 0; i < H * W; i++)
    in[i] = i % 17;
  clipped(H + zero, W + zero, W + zero);
  clipped(2 + zero, 50 + zero, 80 + zero);
  ring(zero, H + zero);
  ring(254 + zero, 9 + zero);
  inner(H + zero, W + zero);
  limited(H + zero, H + zero);
  limited(9 + zero, (size_t)-1 + zero);
  between(zero, H + zero);
  double sum = 0;
  for (int i = 0; i < H * W; i++)
    sum += out[i];
  printf("sum %a\n", sum);
}
