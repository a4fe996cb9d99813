// A rewritten function may no longer be inlined, so constants from its callers must not decide bits.
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -fno-math-errno 2>&1 | FileCheck %s
double pow(double, double), exp(double);

enum { N = 900 };
double field[N][N], other[N][N];
#define COLUMNS for (int c = 0; c < N; c++) for (int r = 0; r < N; r++)

// CHECK: :[[@LINE+1]]:{{.*}} left alone: how 'pow' rounds depends on whether the compiler learns
static void lift(double power) { COLUMNS field[r][c] = pow(field[r][c], power); }
// CHECK: :[[@LINE+1]]:{{.*}} left alone: how a product and a sum are rounded depends on whether
static void drift(double speed, double time) { COLUMNS field[r][c] = speed * time + field[r][c]; }
// CHECK: :[[@LINE+1]]:{{.*}} rewritten
static void damp(double rate) { COLUMNS field[r][c] = rate * field[r][c] + other[r][c]; }
// No caller is in sight.
// CHECK: :[[@LINE+1]]:{{.*}} rewritten
void open_drift(double speed, double time) { COLUMNS field[r][c] = speed * time + field[r][c]; }

// A running maximum is one through a local too.
// CHECK: :[[@LINE+4]]:{{.*}} left alone: new loops could change the sign of a zero
double fmax(double, double), peak[N];
void peaks(void)
{
  COLUMNS {
    double so_far = peak[c];
    peak[c] = fmax(field[r][c], so_far);
  }
}

void step(void)
{
  lift(2), lift(-1), drift(0.1, 0.3), drift(0.7, 0.3), damp(0.1), damp(0.2);
}
