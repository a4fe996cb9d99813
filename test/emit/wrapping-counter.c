// A 32-bit counter that passes through two loops is a product of sizes, and may wrap around.
// RUN: footprint optimize %s --cache L1=2K:8 --cache L2=16K:8 -o %t.c
// RUN: sed '/^ *} else$/{N;/\n#/s/^/fprintf(stderr, "%%s\\n", __func__);/}' %t.c > %t.marked.c
// RUN: gcc %s -o %t.before && %t.before > %t.expected
// RUN: gcc -O1 -Wall -Wextra -Werror %t.marked.c -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --match-full-lines --implicit-check-not={{.}} < %t.ran
// CHECK: small
// CHECK-NEXT: walk
// CHECK-NEXT: signed_walk
// CHECK-NEXT: flat
// CHECK-NEXT: wrapping
// clang-format off
#include <stdio.h>
#include <sys/mman.h>

void walk(int n, int m, unsigned stride, unsigned char *a)
{
  for (int j = 1; j < m; j++) {
    unsigned k = j;
    for (int i = 0; i < n; i++) {
      a[k] = a[k] * 3 + a[k - 1] + i;
      k += stride;
    }
  }
}

void signed_walk(int n, int m, unsigned stride, unsigned char *a)
{
  for (int j = 1; j < m; j++) {
    int k = j;
    for (int i = 0; i < n; i++) {
      a[k] = a[k] * 3 + a[k - 1] + i;
      k += stride;
    }
  }
}

void flat(unsigned n, unsigned m, unsigned stride, unsigned char *a)
{
  for (unsigned j = 1; j < m; j++)
    for (unsigned i = 0; i < n; i++)
      a[i * stride + j] = a[i * stride + j] * 3 + a[i * stride + j - 1] + i;
}

static void run(const char *name, unsigned stride, unsigned char *a)
{
  enum { ROWS = 512, COLUMNS = 1000 };
  unsigned sum = 0;
  fprintf(stderr, "%s\n", name);
  walk(ROWS, COLUMNS, stride, a);
  signed_walk(ROWS, COLUMNS, stride, a + ((size_t)1 << 31));
  flat(ROWS, COLUMNS, stride, a);
  for (unsigned k = 0; k < ROWS * COLUMNS; k++)
    sum = sum * 31 + a[k / COLUMNS * stride + k % COLUMNS];
  printf("%u\n", sum);
}

int main(void)
{
  unsigned char *a = mmap(NULL, (size_t)1 << 32, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (a == MAP_FAILED)
    return 1;
  run("small", 1024, a);
  run("wrapping", 1 << 27, a);
}
