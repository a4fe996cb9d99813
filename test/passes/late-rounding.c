// What a caller brings, a processor with FMA or constants, decides how an inlined nest rounds.
// RUN: for flags in -O2 "-O2 -march=native"; do \
// RUN:   clang $flags %s -o %t.old && %t.old > %t.expected && \
// RUN:   clang $flags %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:     -Rpass=footprint 2>&1 | grep -c 'remark: reordered' | grep -x 6 && \
// RUN:   %t.new | diff %t.expected - || exit 1; done
#include <stdio.h>

enum { N = 900 };
double x[N][N], y[N][N];
#define EACH for (int j = 0; j < N; j++) for (int i = 0; i < N; i++)

static inline __attribute__((always_inline)) void add(double factor)
{
  EACH x[i][j] += factor * y[i][j];
}

#ifdef __x86_64__
__attribute__((target("fma")))
#endif
__attribute__((noinline)) void fused(double factor) { add(factor); }

static void by_value(double start, double step, double count) { EACH x[i][j] = y[i][j] * (start + step * count); }

struct range { double start, step, count; };
static void by_pointer(const struct range *restrict r) { EACH x[i][j] = y[i][j] * (r->start + r->step * r->count); }

static double start, step, count;
static void by_static(void) { EACH x[i][j] = y[i][j] * (start + step * count); }

double gravity;
static double tenth_of(void) { return 0.1; }
__attribute__((noinline)) void by_call(void)
{
  double step = tenth_of();
  gravity = 10;
  EACH x[i][j] = y[i][j] * (step * gravity - 1);
}

static void by_address(double start, double step, double count) { EACH x[i][j] = y[i][j] * (start + step * count); }

int main(int argc, char **argv)
{
  for (int k = 0; k < N * N; k++)
    x[k / N][k % N] = -0.981, y[k / N][k % N] = 9.81;
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma"))
#endif
    fused(0.1 * argc);
  printf("%a\n", x[2][5]);
  double first = -1, tenth = 0.1, ten = 10;
  by_value(first, tenth, ten);
  printf("%a\n", x[2][5]);
  by_pointer(&(struct range){first, tenth, ten});
  printf("%a\n", x[2][5]);
  start = -1, step = 0.1, count = 10;
  by_static();
  printf("%a\n", x[2][5]);
  by_call();
  printf("%a\n", x[2][5]);
  void (*run)(double, double, double) = by_address;
  run(-1, 0.1, 10);
  printf("%a\n", x[2][5]);
}
