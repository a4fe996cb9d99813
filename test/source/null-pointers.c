// A pointer may start from what is no pointer: a zero, or a function.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// RUN: footprint analyze %s --machine zen3 | FileCheck %s --check-prefix=REPORT
// clang-format off
#define NEST for (int c = 0; c < 512; c++) for (int r = 0; r < 512; r++)
int x[512][512], negate(int);
struct node { int weight; };

// REPORT: before
// CHECK: :[[#@LINE+1]]:{{.*}} rewritten
int before(void) { int *best = 0; struct node *head = 0; NEST x[r][c]++; return !best + !head; }
// REPORT: callback
// CHECK: :[[#@LINE+1]]:{{.*}} rewritten
int callback(void) { int (*f)(int) = negate; NEST x[r][c]++; return f(1); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone
void inside(void) { NEST { int *best = 0; x[r][c] += !best; } }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone
void bound(int *p) { for (int *end = 0; p != end; p++) *p = 0; }
