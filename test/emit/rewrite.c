// What the output looks like, and that it is stable.
// DEFINE: %{optimize} = footprint optimize --cache L1=32K:8 --cache L2=256K:8
// RUN: %{optimize} %s -o %t.c 2> %t.log
// RUN: FileCheck %s --match-full-lines --strict-whitespace < %t.c
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// RUN: clang -O2 -std=c99 -pedantic -Wall -Wextra -Werror -Wno-unknown-pragmas -c %t.c -o %t.o
// RUN: gcc -O2 -std=c99 -pedantic -Wall -Wextra -Werror -Wno-unknown-pragmas -c %t.c -o %t.o

// Other compilers get the original loops.
// RUN: clang -U__GNUC__ -Wall -Wextra -Werror -Wno-unknown-pragmas -c %t.c -o %t.o

// A second run changes nothing.
// RUN: %{optimize} %t.c 2> %t.log | cmp - %t.c
// RUN: FileCheck %s --check-prefix=AGAIN < %t.log
// AGAIN-NOT: warning
// AGAIN: 0 of 1 nests rewritten, besides 4 from an earlier run

// It still builds when a size changes, or a value that was folded in.
// RUN: clang -w -DN=77 -c %t.c -o %t.o
// RUN: clang -w -DCOLUMNS=77 -c %t.c -o %t.o

#ifndef N
#define N 1000
#endif
#ifndef COLUMNS
#define COLUMNS N + 0
#endif
#define TWICE(x) (2 * (x))

//      CHECK:void columns(int n, double a[n][n], double b[n][n])
// CHECK-NEXT:{
// CHECK-NEXT:    {
// CHECK-NEXT:        /* Rewritten by footprint: reordered to row, column;{{.*}}
//      CHECK:        int use_new_loops = n >= {{[0-9]+}} && n <= {{[0-9]+}};
//      CHECK:            use_new_loops = (a_end <= b_begin || b_end <= a_begin);
// CHECK-NEXT:        }
// CHECK-NEXT:        if (use_new_loops) {
//      CHECK:            for (int row = 0; row < n; row++) {
// CHECK-NEXT:                FP_VECTOR_LOOP
// CHECK-NEXT:                for (int column = 0; column < n; column++) {
// CHECK-NEXT:                    a[row][column] = /* kept */ TWICE(b[row][column]);
//      CHECK:        } else
//      CHECK:            for (int column = 0; column < n; column++)
// CHECK-NEXT:                for (int row = 0; row < n; row++)
// LOG: rewrite.c:[[@LINE+4]]:5: rewritten: reordered to row, column
// LOG-NEXT: misses are not predicted: they need the sizes: give --param n=VALUE
void columns(int n, double a[n][n], double b[n][n])
{
    for (int column = 0; column < n; column++)
        for (int row = 0; row < n; row++)
            a[row][column] = /* kept */ TWICE(b[row][column]);
}

//      CHECK:void restricted(int n, double a[restrict n][n], double (*b)[n])
//  CHECK-NOT:{{.*}}_begin{{.*}}
//      CHECK:    } else
void restricted(int n, double a[restrict n][n], double (*b)[n])
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = b[i][j];
}

double x[N][N], y[N][N];

//      CHECK:void objects(void)
//  CHECK-NOT:{{.*}}_begin{{.*}}
//      CHECK:    __extension__ int as_modelled = (COLUMNS) == (N + 0) &&{{.*}}
//  CHECK-NOT:{{.*}}_begin{{.*}}
//      CHECK:      for (int i = 0; i < (int)N; i++) {
// LOG: predicted misses at N = 1000:
// LOG-NEXT: L1: 2,000,000{{.*}} before, 250,000{{.*}} after
void objects(void)
{
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < N; i++)
      x[i][j] = y[i][j];
}

//      CHECK:int last(int n, double a[n][n])
//      CHECK:      j = n;
// CHECK-NEXT:#pragma GCC diagnostic pop
// CHECK-NEXT:#pragma GCC diagnostic pop
// CHECK-NEXT:    } else
//      CHECK:#pragma footprint assume(n = 500)
// CHECK-NEXT:      for (j = 0; j < n; j++)
// LOG: predicted misses at n = 500:
int last(int n, double a[n][n])
{
  int i, j;
#pragma footprint assume(n = 500)
  for (j = 0; j < n; j++)
    for (i = 0; i < n; i++)
      a[i][j] = 0;
  return j;
}

//      CHECK:void already_good(int n, double a[n][n])
// CHECK-NEXT:{
// CHECK-NEXT:  for (int i = 0;i < n;  i++) for (int j = 0; j < n; j++) a[i][j] = 0;
// LOG: rewrite.c:[[@LINE+4]]:3: left alone:
// LOG-NEXT: 4 of 5 nests rewritten
void already_good(int n, double a[n][n])
{
  for (int i = 0;i < n;  i++) for (int j = 0; j < n; j++) a[i][j] = 0;
}
