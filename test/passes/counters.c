// A 32-bit counter that runs on through several loops may wrap. The original loops then run.
// RUN: clang -O1 %s -o %t.before && %t.before > %t.expected
// RUN: clang -O2 %s -o %t.after -fplugin=%plugin -fplugin-arg-footprint-cache=L1=4K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=64K:8 -mllvm -polly-codegen-emit-rtc-print
// RUN: %t.after > %t.out && FileCheck %s < %t.out
// RUN: grep '^hash' %t.out | diff - %t.expected
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 512, REACH = 2 * N * N };
unsigned char from[N][N];

// CHECK: F: twice{{.*}}RTC: -1
// CHECK: hash
// CHECK-NOT: RTC: -1
__attribute__((noinline)) void twice(unsigned char *restrict to, unsigned k)
{
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        to[k++] = from[j][i] + t;
}

int main(void)
{
  unsigned char *to = mmap(NULL, (1UL << 32) + REACH, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const unsigned starts[] = {0, -1000U, -(N * N), -(N * N) - 1000U};
  for (int i = 0; i < N * N; i++)
    ((volatile unsigned char *)from)[i] = i % 251;
  for (int s = 0; s < 4; s++) {
    unsigned long hash = 0;
    memset(to, 0, REACH);
    twice(to, starts[s]);
    for (long i = 0; i < REACH; i++)
      hash = (hash * 31) + to[i] + to[(1L << 32) - 1 - i];
    printf("hash %lx\n", hash);
  }
}
