// Objects with two names, functions that linking may replace, and old-style parameters.
// DEFINE: %{optimize} = footprint optimize %s --cache L1=2K:8 --cache L2=16K:8
// RUN: %{optimize} -o %t.c 2>&1 | FileCheck %s
// RUN: sed '/^ *} else$/{N;/\n#/s/^/fprintf(stderr, "%%s\\n", __func__);/}' %t.c > %t.marked.c
// RUN: gcc -w -fno-builtin -DREST -c %s -o %t.rest.o
// RUN: gcc -w %s %t.rest.o -lm -o %t.before && %t.before > %t.expected
// RUN: gcc -w %t.marked.c %t.rest.o -lm -o %t.after
// RUN: %t.after 2> %t.ran | cmp - %t.expected
// RUN: FileCheck %s --check-prefix=RAN --match-full-lines --implicit-check-not={{.}} < %t.ran
// RUN: %{optimize} --function library -- -fno-builtin-sqrt 2>&1 | FileCheck %s --check-prefix=OWN
// RUN: %{optimize} --function library -- -ffreestanding 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: left alone: 'sqrt' may not be the C library's function
// RUN: %{optimize} --function exported -- -fPIC 2>&1 | FileCheck %s --check-prefix=PIC
// PIC: left alone: linking may give 'half' another definition
// clang-format off
#include <stdio.h>
#define N 600
#define NEST for (int j = 0; j < N - 1; j++) for (int i = 1; i < N; i++)

#ifdef REST
static int count;
double left[N][N] = {{1}};
extern double right[N][N] __attribute__((alias("left")));
double fallback(double x) { return x + count++; }
double by_pragma(double x) { return x + count++; }
double outlined(double x) { return x + count++; }
double huge_valf(double x) { return x + count++; }
int roundl(int x) { return x + count++; }
#else
double a[N][N], other[N][N];
static double kept[N][N];
int limit = N, total;
extern double aliased[N][N] __attribute__((__alias__("a"))), labelled[N][N] __asm__("a");
static double referred[N][N] __attribute__((weakref("a")));
extern double renamed[N][N], left[N][N], right[N][N];
extern double weakened[N][N] __attribute__((weak, alias("a")));
#pragma redefine_extname renamed a
extern double peek[N][N] __attribute__((alias("kept")));
extern int remaining __attribute__((alias("limit")));

// CHECK-COUNT-7: rewritten:
void by_alias(void) { NEST a[i][j] = aliased[i - 1][j + 1] + 1; }
void by_label(void) { NEST a[i][j] = labelled[i - 1][j + 1] + 1; }
void by_weakref(void) { NEST a[i][j] = referred[i - 1][j + 1] + 1; }
void by_weak(void) { NEST a[i][j] = weakened[i - 1][j + 1] + 1; }
void by_extname(void) { NEST a[i][j] = renamed[i - 1][j + 1] + 1; }
void elsewhere(void) { NEST left[i][j] = right[i - 1][j + 1] + 1; a[9][9] = left[50][20]; }
// RAN: apart
void apart(void) { NEST other[i][j] = aliased[i - 1][j + 1] + 1; }

void size(void)
{
  for (int j = 0; j < N; j++)
    for (int i = 0; i < limit; i++) {
      remaining = 500;
      a[i][j] += 1;
    }
}

// RAN: temporary
void temporary(void)
{
  NEST kept[i][j] = a[i][j] + 1;
  NEST other[i][j] = kept[i][j] * 2;
}

__attribute__((weak)) double fallback(double x) { return x; }
#pragma weak by_pragma
double by_pragma(double x) { return x; }
inline double outlined(double x) { return x; }
double huge_valf(double), sqrt(double);
int roundl(int);
double half(double x) { return x / 2; }

// CHECK: :[[#@LINE+1]]:{{.*}} left alone: linking may give 'fallback' another definition
void weak(void) { NEST a[i][j] = fallback(a[i][j]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: linking may give 'by_pragma' another definition
void weak_too(void) { NEST a[i][j] = by_pragma(a[i][j]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: linking may give 'outlined' another definition
void inlined(void) { NEST a[i][j] = outlined(a[i][j]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: the call to 'huge_valf' may touch memory
void like_builtin(void) { NEST a[i][j] = huge_valf(a[i][j]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: 'roundl' may not be the C library's function
void like_library(void) { NEST a[i][j] = roundl(i); }
// RAN: library
void library(void) { NEST a[i][j] = sqrt(a[i][j]); }
// RAN: exported
void exported(void) { NEST a[i][j] = half(a[i][j]); }

static int byte(x) short x; { return x; }
// RAN: narrowed
// RAN-NOT: narrowed
void narrowed(int n)
{
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      if (byte(i + n) < j)
        a[i][j] += 1;
}
void in_range(void) { narrowed(5); }
void out_of_range(void) { narrowed(32500); }

// CHECK: :[[#@LINE+1]]:{{.*}} left alone: 'far' is in another address space
void spaced(double __seg_gs (*far)[N]) { NEST a[i][j] = far[i][j]; }

int main(void)
{
  void (*const kernels[])(void) = {by_alias, by_label, by_weakref, by_weak, by_extname, elsewhere,
      apart, size, temporary, weak, weak_too, inlined, like_builtin, like_library, library,
      exported, in_range, out_of_range, 0};
  for (int k = 0; kernels[k]; k++) {
    double sum = 0;
    kernels[k]();
    for (int i = 0; i < N * N; i++) {
      sum += (a[i / N][i % N] + other[i / N][i % N] + peek[i / N][i % N]) * (i % 13);
      a[i / N][i % N] = i % 7;
    }
    printf("%d %a\n", k, sum);
  }
}
#endif
