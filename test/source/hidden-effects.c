// Attributes and variably modified types can run code, in a nest and in what it calls.
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -std=gnu23 2>&1 | FileCheck %s
// clang-format off
int count;
void done(int *);
double x[512][512];
#define NEST for (int c = 0; c < 512; c++) for (int r = 0; r < 512; r++)
#define SCOPED __attribute__((cleanup(done)))
#define UNUSED __attribute__((unused))

static double scoped(double v) { SCOPED int guard = 0; return v; }
static double named(double v) { typedef int row[count++]; return v; }
static double argument(double v, int n) { typedef typeof(*(int (*)[count++])0) t; return v + n; }
static double get(double *p, int i, char (*tag)[count++]) { return p[i]; }
static double cast(double v) { return v + (long)(char (*)[count++])0; }
static double plain(double v) { typedef double real; UNUSED _Alignas(16) real w = v; return w; }

// CHECK: :[[#@LINE+1]]:{{.*}} left alone: {{.*}}a side effect in 'scoped'
void f1(void) { NEST x[r][c] = scoped(x[r][c]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: {{.*}}a side effect in 'named'
void f2(void) { NEST x[r][c] = named(x[r][c]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: {{.*}}a side effect in 'argument'
void f3(void) { NEST x[r][c] = argument(x[r][c], r); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: {{.*}}a side effect in 'get'
void f4(double *p) { NEST x[r][c] = get(p, r, 0); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: {{.*}}a side effect in 'cast'
void f5(void) { NEST x[r][c] = cast(x[r][c]); }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: an attribute or a type in it
void f6(void) { NEST { [[gnu::cleanup(done)]] int k = r; x[r][c] = k; } }
// CHECK: :[[#@LINE+1]]:{{.*}} left alone: an attribute or a type in it
void f7(void) { NEST x[r][c] = (long)(char (*)[count++])0; }
void f8(void) {
  // CHECK: :[[#@LINE+1]]:3: rewritten
  for (int c = 0; c < 512; c++) for (int r = 0; r < 512; r++) x[r][c] = plain(x[r][c]) + 1;
}
