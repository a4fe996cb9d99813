// A conversion in a loop's step or countdown may change which values the iterator takes.
// RUN: footprint optimize %s --cache L1=1K:4 --cache L2=8K:8 -o %t.c
// RUN: sed -f %S/Inputs/mark-new-loops.sed %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: promoted
// CHECK-NEXT: widened
// CHECK-NEXT: short_countdown
// clang-format off
#include <stdint.h>
#include <stdio.h>

#define RAN() fprintf(stderr, "%s\n", __func__)
#define ROWS for (int i = 0; i < n; i++)
int to[136][400];

void narrowed_sum(int n) { for (int j = n + 200; j > 0; j = (uint8_t)(j - 1)) ROWS to[i][j] += i + 1; }
void narrowed_name(int n) { for (long j = -2; j < n; j = (uint32_t)j + 1) ROWS to[i][j + 2] += i + 1; }
void narrowed_countdown(int n) { for (int j = n + 256; (uint8_t)j-- > 0;) ROWS to[i][j] += i + 1; }
void promoted(int n) { for (uint8_t j = 0; j < n; j = j + 1) ROWS to[i][j] += i + 1; }
void widened(int n) { for (int j = 0; j < n; j = (long)j + 1) ROWS to[i][j] += i + 1; }
void short_countdown(int n) { for (short j = n; j-- > 0;) ROWS to[i][j] += i + 1; }

int main(void)
{
  void (*const kernels[])(int) = {narrowed_sum, narrowed_name, narrowed_countdown,
                                  promoted, widened, short_countdown};
  for (int f = 0; f < 6; f++) {
    kernels[f](131);
    long sum = 0;
    for (int i = 0; i < 136 * 400; i++)
      sum += to[i / 400][i % 400];
    printf("%ld\n", sum);
  }
}
