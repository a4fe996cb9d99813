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
// The rest of the function counts too, through its locals.
// CHECK: :[[@LINE+5]]:{{.*}} left alone: how 'exp' rounds
static void decay(double rate)
{
  double half;
  half = rate / 2;
  COLUMNS field[r][c] += other[r][c];
  other[0][0] = exp(half);
}
// With one call, the constant arrives anyway.
// CHECK: :[[@LINE+1]]:{{.*}} rewritten
static void once(double power) { COLUMNS field[r][c] = pow(field[r][c], power); }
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

// And through a helper that updates it.
static void raise_to(double *all, int at, double value) { all[at] = fmax(all[at], value); }
// CHECK: :[[@LINE+1]]:{{.*}} left alone: new loops could change the sign of a zero
void helped_peaks(void) { COLUMNS raise_to(peak, c, field[r][c]); }

void step(void)
{
  lift(2), lift(-1), drift(0.1, 0.3), drift(0.7, 0.3), damp(0.1), damp(0.2);
  decay(1), decay(3), once(2);
}
