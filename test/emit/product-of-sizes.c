// A product of sizes is computed in 64 bits, which brings no warning.
// RUN: footprint optimize --machine zen3 %s -o %t.c -- -O3 2>&1 | FileCheck %s
// RUN: gcc -Wall -Wextra -Wconversion -Werror -fsyntax-only %t.c
// RUN: clang -Wall -Wextra -Wconversion -Werror -fsyntax-only %t.c
int sum_frames(int frames, int w, int h, float *sum, const float *video)
{
  int p, f;
  // CHECK: [[@LINE+1]]:3: rewritten
  for (p = 0; p < w * h; p++)
    for (f = 0; f < frames; f++)
      sum[p] += video[f * w * h + p];
  return p;
}
