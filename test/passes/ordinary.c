// Nests that are affine only under a test are rewritten. They give the same bits whether it holds
// or not.
// RUN: clang -O2 -ffp-contract=off %s -o %t.after -fplugin=%plugin -fverify-intermediate-code \
// RUN:   -fplugin-arg-footprint-cache=L1=2K:8 -mllvm -polly-codegen-emit-rtc-print
// RUN: clang -ffp-contract=off %s -o %t.before
// RUN: %t.before 2> %t.expected > /dev/null
// RUN: %t.after 2> %t.actual | FileCheck %s
// RUN: cmp %t.expected %t.actual
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline)) void
#define BY_COLUMNS(Type, rows, columns)                                                            \
  for (Type j = 0; j < (columns); j++)                                                             \
    for (Type i = 0; i < (rows); i++)

// CHECK-LABEL: large
// CHECK: F: wrapping{{.*}}RTC: -1
KERNEL wrapping(unsigned n, unsigned m, unsigned first, double *a, const double *b)
{
  BY_COLUMNS(unsigned, n, m) a[first + i * m + j] += b[i * m + j] / 3;
}

// CHECK: F: walk{{.*}}RTC: -1
KERNEL walk(int n, int m, double *a, const double *b)
{
  BY_COLUMNS(int, n, m) a[i * m + j] += *b++;
}

// CHECK: F: count{{.*}}RTC: -1
KERNEL count(int n, int m, double *a, const double *b)
{
  int k = 0;
  BY_COLUMNS(int, n, m) a[i * m + j] += b[k++];
  a[0] += k;
}

// CHECK: F: border{{.*}}RTC: -1
KERNEL border(int n, int m, double *a, const double *b)
{
  BY_COLUMNS(int, n, m)
  if (i > 0 && i < n - 1 && j < m - 1)
    a[i * m + j] += b[(i - 1) * m + j] + b[i * m + j + 1];
}

// CHECK: F: edges{{.*}}RTC: -1
KERNEL edges(int n, int m, double *a, const double *b)
{
  BY_COLUMNS(int, n, m) a[i * m + j] += b[(i > 0 ? i - 1 : 0) * m + (j + 1) % m];
}

// CHECK: F: periodic{{.*}}RTC: -1
KERNEL periodic(int n, int m, double *a, const double *b)
{
  BY_COLUMNS(int, n, m)
  a[i * m + j] += b[(i + 2) % n * m + j];
}

struct pair {
  int n, m;
  double *a, *b;
};

// CHECK: F: siblings{{.*}}RTC: -1
// CHECK: F: siblings{{.*}}RTC: 0
KERNEL siblings(const struct pair *p)
{
  BY_COLUMNS(int, p->n, p->m) p->a[i * p->m + j] += p->b[i * p->m + j] / 3;
}

struct image {
  int height, width;
  unsigned char *pixels;
};

// CHECK: F: darken{{.*}}RTC: -1
KERNEL darken(struct image *p)
{
  BY_COLUMNS(int, p->height, p->width) p->pixels[i * p->width + j] /= 2;
}

enum { ROOM = 20000 };
static double x[ROOM], y[ROOM];
static union {
  unsigned char bytes[ROOM];
  struct {
    unsigned char before[200];
    struct image header;
  };
} file;

static void run(int n, int m)
{
  for (int i = 0; i < ROOM; i++)
    x[i] = i % 17, y[i] = i % 23, file.bytes[i] = i;
  wrapping(n, m, 0, x, y);
  walk(n, m, x, y);
  count(n, m, x, y);
  border(n, m, x, y);
  edges(n, m, x, y);
  periodic(n, m, x, y);
  siblings(&(struct pair){n, m, x, y});
  siblings(&(struct pair){n, m, x + m - (m > 0), x});
  darken(&(struct image){n, m, file.bytes});
  fwrite(x, sizeof x, 1, stderr);
  fwrite(&file, sizeof file, 1, stderr);
}

int main(void)
{
  for (int n = 0; n < 4; n++)
    for (int m = 0; m < 4; m++)
      run(n, m);
  puts("large");
  run(131, 97);

  // CHECK-LABEL: general
  // CHECK-NOT: RTC
  puts("general");
  // The last row of pixels is the height, which shrinks while the nest runs.
  file.header = (struct image){101, 2, file.bytes};
  darken(&file.header);
  fwrite(&file, offsetof(__typeof__(file), header.pixels), 1, stderr);
  // The subscript wraps around, within memory that is reserved but never filled.
  double *vast = mmap(NULL, sizeof(double) << 32, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (vast != MAP_FAILED) {
    wrapping(131, 97, -5000, vast, y);
    fwrite(vast, sizeof y, 1, stderr);
  }
}
