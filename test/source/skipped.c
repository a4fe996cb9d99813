// Each loop that cannot be modelled is listed once, with what is in the way.
// RUN: footprint simulate %s --cache L1=32K:8 --format json | FileCheck %s
// clang-format off
// CHECK: "regions": []

int use(int *p);
extern volatile int port[];
extern _Atomic int counter;
extern struct { double x[40]; } points[];
extern double **rows, grid[4][4];
#define KERNEL(name) void name(int n, double *a, int *p)

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the condition 'n > 1' tests 'n', which does not move by a fixed amount
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f0) { while (n > 1) a[n /= 2] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the loop has no condition
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f1) { for (;; n++) a[n] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the step 'i *= 2' does not move
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f2) { for (int i = 1; i < n; i *= 2) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the condition 'i > -1' may never become false
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f3) { for (int i = 0; i > -1; i++) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the iterator 'x' is not an integer
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f4) { for (double x = 0; x < n; x++) a[0] = x; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the address of the iterator 'i' is taken
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f5) { int i; use(&i); for (i = 0; i < n; i++) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the iterator 'i' is changed in the loop's body
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f6) { for (int i = 0; i < n; i++) if (a[i] > 0) i++; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the iterator 'j' is read outside its loop
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f7) { int j; for (int i = 0; i < n; i++) { for (j = 0; j < i; j++) ; a[i] = j; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'break' cuts an iteration short
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f8) { for (int i = 0; i < n; i++) if (a[i]) break; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'return' cuts an iteration short
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f9) { for (int i = 0; i < n; i++) if (a[i]) return; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}a goto may enter the loop
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f10) { goto in; for (int i = 0; i < n; i++) { in: a[i] = 0; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}a switch is not modelled
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f11) { for (int i = 0; i < n; i++) switch (i) { case 1: a[i] = 0; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the call to 'use' may touch memory
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f12) { for (int i = 0; i < n; i++) use(p); }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'port[i]' is volatile or atomic
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f13) { for (int i = 0; i < n; i++) port[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'counter' is volatile or atomic
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f14) { for (int i = 0; i < n; i++) counter += a[i]; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'points[0]' is copied whole, and is not a structure of up to 32
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f15) { for (int i = 0; i < n; i++) points[i] = points[0]; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'t' is initialised or copied as a whole
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f16) { for (int i = 0; i < n; i++) { int t[2] = {0}; a[i] = t[0]; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the pointer 'a' is set or moved under a condition
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f17) { for (int i = 0; i < n; i++) if (*a > 0) a++; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'rows[i][i - 1]' runs outside its row
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f18) { for (int i = 0; i < n; i++) rows[i][i - 1] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'(char *)a' is not a named array
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f19) { for (int i = 0; i < n; i++) ((char *)a)[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the extents of 't' are not fixed
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f20) { double t[n][n]; n--; for (int i = 0; i < n; i++) t[i][i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'grid[0][i + 1]' runs outside its row
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f21) { for (int i = 0; i < 4; i++) grid[0][i + 1] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'q' and 'a' are the same memory
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f22) { double *q = a + 1; use(p); for (int i = 0; i < n; i++) a[i] = q[i]; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'n' and '*q' are the same memory
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f23) { int *q = &n; for (int i = 0; i < n; i++) *q = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'i' wraps around
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f24) { for (unsigned i = n; i >= 0; i--) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}a subscript of 'a' depends on the data in 'p[i]'
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f25) { for (int i = 0; i < n; i++) a[p[i]] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the header of loop 'i' depends on the data in 'p[i]'
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f26) { for (int i = 0; i < p[i]; i++) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}uses 'n', which changes inside the loop
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f27) { for (int i = 0; i < n; i++) { a[i] = 0; n /= 2; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'i * 0.5', which is not an integer
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f28) { for (int i = 0; i < n; i++) a[(int)(i * 0.5)] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'i * i' multiplies iterators
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f29) { for (int i = 0; i < n; i++) a[i * i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'n * k' multiplies by a size that has no value
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f30) { for (int k = 0; k < n * k; k++) a[k] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the right operand of '5 * i % n' is not a constant
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f31) { for (int i = 0; i < n; i++) a[5 * i % n] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}it uses 'i ^ 1'
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f32) { for (int i = 0; i < n; i++) a[i ^ 1] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}uses the result of 'use(p)'
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(f33) { for (int i = 0; i < n; i++) a[use(p)] = 0; }
// CHECK-NOT: "reason"

// CHECK: "line": [[@LINE+4]],
// CHECK: "reason": "{{.*}}'flags.count' is a bit-field, or a member of a union
// CHECK-NEXT: "hint": "{{.+}}"
extern struct { int count : 4; } flags;
KERNEL(bits) { for (int i = 0; i < flags.count; i++) a[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the pointer 'a' moves by a different amount in each iteration
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(uneven) { for (int i = 0; i < n; i++) { for (int j = 0; j < i; j++) a++; *a = 0; } }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}uses 'p[0]', and the loop stores to 'p'
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(stored) { for (int i = 0; i < p[0]; i++) p[i] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}it changes 'rows[i]', a pointer in an array
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(table) { for (int i = 0; i < n; i++) rows[i] = a + i; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the condition 'use(p)' tests no local variable that the loop changes
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(polled) { while (use(p)) a[0] = 0; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the counter 'n' moves by a size that has no value
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(chunks) { while (n > 0) a[0] += n, n -= *p; }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}the call to '__builtin_memset' may not cover whole numbers
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(bytes) { for (int i = 0; i < n; i++) __builtin_memset(a + i, 0, 3); }

// CHECK: "line": [[@LINE+3]],
// CHECK: "reason": "{{.*}}'a' and 'q' are the same memory
// CHECK-NEXT: "hint": "{{.+}}"
KERNEL(behind) { double *q = a + 1; use(p); for (int i = 0; i < n; i++) *q++ = a[i]; }
