// An object that assembly names may have a second name, so the block checks for overlap.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c 2>&1 | grep rewritten:
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc %t.c -o %t.after && %t.after | cmp - %t.expected
// clang-format off
#include <stdio.h>

double first[300][300] = {{1}};
__asm__(".set second, first");
extern double second[300][300];

int main(void)
{
  for (int j = 0; j < 299; j++)
    for (int i = 1; i < 300; i++)
      first[i][j] = second[i - 1][j + 1] + 1;
  printf("%g\n", first[50][20]);
}
