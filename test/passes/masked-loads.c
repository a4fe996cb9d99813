// A value that is read under a condition and then overwritten is still the old one in vector code.
// RUN: clang -O1 %s -o %t.old && %t.old > %t.expected
// DEFINE: %{cc} = clang -O2 %s -fplugin=%plugin -fplugin-arg-footprint-machine=zen3
// RUN: %{cc} -march=native -o %t.new -mllvm -polly-codegen-emit-rtc-print
// RUN: %t.new > %t.out && grep ^sum %t.out | diff - %t.expected && FileCheck %s < %t.out
// CHECK: F: take{{.*}}RTC: -1
// CHECK: F: exchange{{.*}}RTC: -1
// CHECK: F: shift{{.*}}RTC: -1
// RUN: %{cc} -march=native -S -emit-llvm -o - | FileCheck %s --check-prefix=VECTOR
// VECTOR: define{{.*}}@take
// VECTOR: freeze {{<[0-9]+ x float>|float}}
// VECTOR: define{{.*}}@exchange
#include <stdio.h>

enum { N = 700 };
float wanted[N][N], stock[N][N], got[N][N];

#define KERNEL(name)                                                                               \
  __attribute__((noinline)) void name(int n, float (*m)[n], float (*from)[n], float (*to)[n])
#define BY_COLUMNS                                                                                 \
  for (int j = 0; j < n - 1; j++)                                                                  \
    for (int i = 0; i < n; i++)

KERNEL(take)
{
  BY_COLUMNS {
    float taken = 1;
    if (m[i][j] > 0) {
      taken = from[i][j];
      from[i][j] = 0;
    }
    to[i][j] = taken;
  }
}

// The load is unconditional until LLVM sinks it.
KERNEL(exchange)
{
  BY_COLUMNS {
    float held = m[i][j], old = from[i][j];
    if (held > 0) {
      from[i][j] = held;
      held = old;
    }
    to[i][j] = held;
  }
}

// The store is that of the next iteration.
KERNEL(shift)
{
  BY_COLUMNS {
    float taken = 1;
    if (m[i][j] > 0) {
      taken = from[i][j + 1];
      from[i][j] = 0;
    }
    to[i][j] = taken;
  }
}

static void check(void (*kernel)(int, float (*)[N], float (*)[N], float (*)[N]))
{
  static volatile int n = N;
  for (int k = 0; k < N * N; k++) {
    wanted[k / N][k % N] = k % 3;
    stock[k / N][k % N] = 5 + k % 7;
  }
  kernel(n, wanted, stock, got);
  double sum = 0;
  for (int k = 0; k < N * N; k++)
    sum += got[k / N][k % N];
  printf("sum %a\n", sum);
}

int main(void)
{
  check(take);
  check(exchange);
  check(shift);
}
