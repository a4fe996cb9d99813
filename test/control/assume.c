// RUN: footprint analyze --cache L1=32K:8 "%s" -- -DWIDE=70 2> "%t.err" | FileCheck "%s"
// RUN: FileCheck "%s" --check-prefix WARN --implicit-check-not warning < "%t.err"
// RUN: sed 's/$/\r/' "%s" > "%t.c"
// RUN: footprint analyze --cache L1=32K:8 "%t.c" -- -DWIDE=70 | FileCheck "%s"
// RUN: footprint simulate --cache L1=32K:8 --function plain "%s" | FileCheck "%s" --check-prefix PLAIN
// RUN: footprint analyze --cache L1=32K:8 --function plain --param n=9 "%s" \
// RUN:   | FileCheck "%s" --check-prefix GIVEN

#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#define PRAGMA(text) _Pragma(#text)
#define ASSUME(size) PRAGMA(footprint assume(n = size))
#define HALF 10 + 5
#define N 100

// CHECK-LABEL: region in plain
// CHECK-NEXT: sizes: n = 2000 (assumed by a pragma)
// PLAIN: sizes: n = 2000 (assumed by a pragma)
// PLAIN: 250
// GIVEN: sizes: n = 9{{$}}
void plain(int n, double *a)
{
#pragma footprint assume(n = 2000)
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

// CHECK-LABEL: region in spelling
// CHECK-NEXT: sizes: n = 25, m = 70, N = 64 (assumed by a pragma)
void spelling(int n, int m, double a[][N])
{
#ifdef WIDE
  /* before */ # pragma footprint assume(n = 2 * HALF, /* within
  */ \
  m = WIDE) // after
#endif
  for (int i = 0; i < n + m; i++)
    _Pragma("footprint assume(N = 1 << 6)") for (int j = 0; j < N; j++)
      a[i][j] = 0;
}

// CHECK-LABEL: region in wrapped
// CHECK-NEXT: sizes: n = 101 (assumed by a pragma)
void wrapped(int n, double *a)
{
  ASSUME(N + 1)
#pragma clang loop unroll(disable)
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

// CHECK-LABEL: region in inactive
// CHECK-NEXT: sizes: n (unknown
void inactive(int n, double *a)
{
#if 0
#pragma footprint assume(n = 1)
  ASSUME(2)
#endif
  // #pragma footprint assume(n = 3)
  /*
#pragma footprint nonsense
  */
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

int more(void);

// CHECK-LABEL: region in around
// CHECK-NEXT: sizes: n = 8 (assumed by a pragma)
void around(int n, double *a)
{
  // WARN: assume.c:[[@LINE+2]]:1: warning: '#pragma footprint tile' was not applied: the loop cannot be modelled: the condition 'more()'
  // WARN: assume.c:[[@LINE+1]]:1: warning: '#pragma footprint assume' was not applied: 'm' is not a size
#pragma footprint assume(n = 8, m = 2) tile(4)
  while (more())
    // WARN: assume.c:[[@LINE+1]]:1: warning: {{.*}} an earlier pragma in this region assumes n = 8
#pragma footprint assume(n = 9)
    for (int i = 0; i < n; i++)
      a[i] = 0;
}
