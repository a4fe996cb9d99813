// An obstacle inside a called function is named, with the function and the line that hold it.
// RUN: footprint analyze %s 2>&1 | FileCheck %s
// clang-format off
int hits, plain;
volatile int flag;
void trace(int);

// CHECK: the call to 'slot' leads to an atomic operation in 'count' at line [[#@LINE+1]]
static void count(void) { __atomic_add_fetch(&hits, 1, __ATOMIC_RELAXED); }
static double *slot(double *a, int i) { count(); return a + i; }
void atomic(int n, double *a) { for (int i = 0; i < n; i++) *slot(a, i) = 0; }

// CHECK: the call to 'place' leads to a store to 'plain' in 'place' at line [[#@LINE+1]]
static int place(int i) { plain++; return i; }
void store(int n, double *a) { for (int i = 0; i < n; i++) a[place(i)] = 0; }

// CHECK: the call to 'logged' leads to a call to 'trace' in 'logged' at line [[#@LINE+1]]
static double logged(int i) { trace(i); return i; }
void call(int n, double *a) { for (int i = 0; i < n; i++) a[i] = logged(i); }

// CHECK: the call to 'power' leads to a loop in 'power' at line [[#@LINE+1]]
static double power(int i) { double x = 1; while (i--) x *= 2; return x; }
void loop(int n, double *a) { for (int i = 0; i < n; i++) a[i] = power(i); }

// CHECK: 'flag' is volatile or atomic, in 'get' at line [[#@LINE+1]]
static double get(double *a, int i) { return a[i] + flag; }
void accessor(int n, double *a, double *b) { for (int i = 0; i < n; i++) a[i] = get(b, i); }
