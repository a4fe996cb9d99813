// An array stays alone if a loop that is vouched for writes it and uses it again: LLVM would merge
// the members' loads into one before the store. Reading before writing is no obstacle.
// DEFINE: %{cc} = clang -O2 -g -fopenmp-simd %s -fplugin=%plugin -Rpass=footprint \
// DEFINE:   -fplugin-arg-footprint-machine=zen3 -fno-caret-diagnostics
// RUN: clang -O2 %s -o %t.old && %t.old > %t.expected
// RUN: %{cc} -o %t.new 2>&1 | FileCheck %s --check-prefixes=CHECK,ALONE --implicit-check-not=regrouped
// RUN: %t.new | diff %t.expected -
// RUN: %{cc} -flto -c -o %t.o 2>&1 | FileCheck %s --implicit-check-not=regrouped
// CHECK-DAG: remark: regrouped {{once_. and once_.}} by element
// ALONE-DAG: remark: regrouped {{exported_. and exported_.}} by element
#include <stdio.h>

enum { N = 1 << 20 };
int pick[N];
double from[N], to[N];
double *volatile source = from, *volatile target = to;

#define PAIR(name)                                                                                 \
  static double name##_a[N], name##_b[N];                                                             \
  static void name(double *in, double *out);                                                             \
  __attribute__((noinline)) void try_##name(void)                                                  \
  {                                                                                                \
    unsigned sum = 0;                                                                              \
    for (int i = 0; i < N; i++)                                                                    \
      name##_a[i] = name##_b[i] = from[i] = pick[i] % 11;                                          \
    for (int i = 0; i < N; i++)                                                                    \
      from[i]++;                                                                                   \
    name(source, target);                                                                          \
    for (int pass = 0; pass < 9; pass++)                                                           \
      for (int i = 0; i < N; i++)                                                                  \
        sum += (int)(name##_a[pick[i]] + name##_b[pick[i]] + to[i]);                             \
    printf("%u\n", sum);                                                                           \
  }                                                                                                \
  __attribute__((noinline)) static void name(double *in, double *out)

// The shift is 0, but keeps LLVM from forwarding the stored value.
PAIR(direct)
{
  int shift = pick[0];
#pragma omp simd
  for (int i = 0; i < N; i++) {
    out[i] = direct_a[i];
    direct_b[i + shift] = in[i];
    in[i] = 4;
    out[i] += direct_b[i];
  }
}

static double fetch(int i);
PAIR(called)
{
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < N; i++) {
    out[i] = called_a[i];
    called_b[i] = in[i];
    in[i] = 4;
    out[i] += fetch(i);
  }
}

static double fetch(int i)
{
  return called_b[i];
}

static void put(int i, double value);
PAIR(pointed)
{
  void (*store)(int, double) = put;
#pragma omp simd
  for (int i = 0; i < N; i++) {
    out[i] = pointed_a[i];
    store(i, in[i]);
    in[i] = 4;
    out[i] += pointed_b[i];
  }
}

static void put(int i, double value)
{
  pointed_b[i] = value;
}

PAIR(once)
{
#pragma omp simd
  for (int i = 0; i < N; i++) {
    out[i] = once_a[i] + once_b[i];
    once_b[i] += in[i];
  }
}

PAIR(exported)
{
  *out = *in;
}

// The linker may inline this in another file's loop.
int exchange(int i, int *value)
{
  int old = exported_a[i];
  exported_b[i] = *value;
  *value = 4;
  return old + exported_b[i];
}

int main(void)
{
  for (unsigned i = 0; i < N; i++)
    pick[i] = i * 40503 % N;
  try_direct();
  try_called();
  try_pointed();
  try_once();
  try_exported();
}
