// Arrays with two names are compared at run time. The new code runs only if they are disjoint.
// RUN: clang -O0 %s -o %t.before && %t.before > %t.expected
// RUN: clang -O2 %s -o %t.after -fplugin=%plugin -fplugin-arg-footprint-cache=L1=4K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=64K:8 -mllvm -polly-codegen-emit-rtc-print \
// RUN:   -Rpass-missed=footprint 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t.after > %t.out && FileCheck %s < %t.out
// RUN: grep '^sum' %t.out | diff - %t.expected
#include <stdio.h>

enum { N = 300 };
typedef long row[N];
row grid[2 * N];
extern row aliased[2 * N] __attribute__((alias("grid")));
extern row weakly[2 * N] __attribute__((weak, alias("grid")));
static row referred[2 * N] __attribute__((weakref("grid")));
extern row labelled[2 * N] __asm__("grid");
extern row assembled[2 * N];
__asm__(".set assembled, grid");

#define KERNEL(name, other)                                                                        \
  __attribute__((noinline)) void name(long shift)                                                  \
  {                                                                                                \
    __auto_type from = other;                                                                      \
    for (int j = 0; j < N - 1; j++)                                                                \
      for (int i = 1; i < N; i++)                                                                  \
        grid[i][j] = from[i - 1 + shift][j + 1] + 1;                                               \
  }
KERNEL(by_alias, aliased)
KERNEL(by_weak_alias, weakly)
KERNEL(by_weakref, referred)
KERNEL(by_label, labelled)
KERNEL(by_assembly, assembled)
KERNEL(by_space, (__attribute__((address_space(3))) row *)grid)
KERNEL(by_mask, (row *)__builtin_align_down((char *)grid, 8))

__seg_gs row *segment;
// REMARK: two-names.c:[[@LINE+1]]:1: remark: left alone: {{.*}}an address space that plain pointers cannot reach
KERNEL(by_segment, segment)

// Another file may replace this with a function that counts its calls.
__attribute__((weak)) long hook(long x)
{
  return x;
}

void hooked(void)
{
  // REMARK: two-names.c:[[@LINE+1]]:3: remark: left alone: it calls hook
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      grid[i][j] = hook(grid[i][j]);
}

double infl(double);

void lookalike(double a[N][N])
{
  // REMARK: two-names.c:[[@LINE+1]]:3: remark: left alone: it calls infl, which may touch any
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      a[i][j] = infl(a[i][j]);
}

__attribute__((weak)) double infl(double x)
{
  return x;
}

static void try(void kernel(long))
{
  for (long shift = 0; shift <= N; shift += N) {
    unsigned long sum = 0;
    for (int i = 0; i < 2 * N * N; i++)
      ((volatile long *)grid)[i] = i % 7;
    kernel(shift);
    for (int i = 0; i < 2 * N * N; i++)
      sum = sum * 3 + ((volatile long *)grid)[i];
    printf("sum %lx\n", sum);
  }
}

int main(void)
{
  // CHECK: F: by_alias{{.*}}RTC: 0
  // CHECK: F: by_alias{{.*}}RTC: -1
  try(by_alias);
  try(by_weak_alias);
  try(by_weakref);
  try(by_label);
  // CHECK: F: by_assembly{{.*}}RTC: 0
  // CHECK: F: by_assembly{{.*}}RTC: -1
  try(by_assembly);
  // CHECK: F: by_space{{.*}}RTC: 0
  // CHECK: F: by_space{{.*}}RTC: -1
  try(by_space);
  try(by_mask);
}
