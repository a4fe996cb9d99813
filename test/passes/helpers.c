// An obstacle in an inlined function is named with its place. Pragmas around a nest still succeed.
// RUN: clang -O2 -c %s -o %t.o -Werror -fplugin=%plugin -Rpass-missed=footprint \
// RUN:   -fplugin-arg-footprint-cache=L1=32K:8 -fno-caret-diagnostics 2>&1 | FileCheck %s

enum { N = 1000 };
double grid[N][N];
_Atomic int uses;
volatile double port;
void note(int);

#define KERNEL(name, helper)                                                                       \
  void name(void)                                                                                  \
  {                                                                                                \
    for (int j = 0; j < N; j++)                                                                    \
      for (int i = 0; i < N; i++)                                                                  \
        grid[i][j] += helper(i);                                                                   \
  }

// CHECK: it has an atomic or (in mark, at helpers.c:[[@LINE+1]])
static int mark(int i) { return uses |= i; }
static int indirectly(int i) { return mark(i) + 1; }
KERNEL(atomic, indirectly)

// CHECK: it has a volatile load (in sample, at helpers.c:[[@LINE+1]])
static double sample(int i) { return port + i; }
KERNEL(device, sample)

// CHECK: it calls note, which may touch any memory (in logged, at helpers.c:[[@LINE+1]])
static int logged(int i) { return note(i), i; }
KERNEL(calls, logged)

// CHECK: it has inline assembly (in opaque, at helpers.c:[[@LINE+1]])
static int opaque(int i) { __asm__ volatile("" : "+r"(i)); return i; }
KERNEL(assembly, opaque)

// CHECK: a subscript of grid is not affine in the iterators (in diagonal, at helpers.c:[[@LINE+1]])
static double diagonal(int i) { return grid[0][i * i % N]; }
KERNEL(squares, diagonal)

void unrolled(int n)
{
#pragma unroll
  for (int t = 0; t < 2; t++)
    // CHECK: helpers.c:[[@LINE+1]]:5: remark: left alone: a pragma says how to compile
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        grid[i][j] += t;
}
// CHECK-NOT: error
