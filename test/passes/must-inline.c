// Each function here builds cleanly only once it is inlined, so its nest is rewritten after that.
// RUN: clang -O2 -Werror %s -o %t && %t > %t.expected
// RUN: clang -O2 -Werror %s -o %t -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:   -Rpass=footprint 2>&1 | FileCheck %s
// RUN: %t | cmp - %t.expected
// CHECK-COUNT-4: remark: {{reordered|tiled}}
#include <stdio.h>

enum { N = 200 };
unsigned sum[N][N], term[N][N], taps[8];
volatile int size = N;

#define SQUARE(n)                                                                                  \
  for (int i = 0; i < (n); i++)                                                                    \
    for (int j = 0; j < (n); j++)                                                                  \
      for (int k = 0; k < (n); k++)                                                                \
  sum[i][j] += term[i][k] * term[k][j]

void misaligned(void) __attribute__((error("not a power of two")));

static inline void asserts(int n, int alignment)
{
  if (alignment & (alignment - 1))
    misaligned();
  SQUARE(n);
}

__attribute__((always_inline)) static inline void signal_port(int port)
{
  __asm__ volatile("" : : "i"(port));
}

static inline void signals(int n, int port)
{
  SQUARE(n);
  signal_port(port);
}

static inline void square(int n)
{
  SQUARE(n);
}

static inline void unrolls(int n, const int *count)
{
  int last = *count;
  square(n);
#pragma clang loop unroll(full)
  for (int i = 0; i < last; i++)
    taps[i] += taps[i + 1] * i;
}

inline void has_no_symbol(int n)
{
  SQUARE(n);
}

#define CALLER(name, call)                                                                         \
  __attribute__((noinline)) void name(int n)                                                       \
  {                                                                                                \
    call;                                                                                          \
  }
static const int three = 3, five = 5;
CALLER(a, asserts(n, 4))
CALLER(b, asserts(2, 16))
CALLER(c, signals(n, 1))
CALLER(d, signals(2, 7))
CALLER(e, unrolls(n, &three))
CALLER(f, unrolls(2, &five))
CALLER(g, has_no_symbol(n))

int main(void)
{
  for (int i = 0; i < N * N; i++)
    term[i / N][i % N] = i * 2654435761U;
  a(size), b(size), c(size), d(size), e(size), f(size), g(size);
  unsigned hash = 0;
  for (int i = 0; i < N * N; i++)
    hash = hash * 31 + sum[i / N][i % N];
  printf("%x\n", hash);
}
