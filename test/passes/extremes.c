// fmin and fmax give the zeros that they did.
// RUN: for flags in -O2 "-O3 -march=native"; do \
// RUN:   clang $flags %s -lm -o %t.old && %t.old > %t.expected && \
// RUN:   clang $flags %s -lm -o %t.new -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 \
// RUN:     -fplugin-arg-footprint-regroup=force -fplugin-arg-footprint-fuse=force \
// RUN:     -mllvm -polly-codegen-emit-rtc-print && %t.new > %t.out && \
// RUN:   grep '^hash' %t.out | diff %t.expected - && FileCheck %s < %t.out || exit 1; done
// RUN: clang -O2 --target=x86_64-linux-gnu -S -o %t.s %s -fplugin=%plugin \
// RUN:   -fplugin-arg-footprint-machine=zen3 -Rpass-missed=footprint 2>&1 | FileCheck %s --check-prefix WHY
int printf(const char *, ...);
double fmax(double, double), fmin(double, double), fabs(double);

enum { N = 600 };
double x[N][N], y[N][N], z[N][N], top[N];
static double left[N * N], right[N * N];
int order[N * N];
#define KERNEL __attribute__((noinline)) void
#define ROWS for (int r = 0; r < n; r++) for (int c = 0; c < n; c++)
#define COLUMNS for (int c = 0; c < n; c++) for (int r = 0; r < n; r++)

// WHY: :[[@LINE+1]]:{{.*}}left alone: which of +0 and -0 a running
KERNEL peaks(int n) { COLUMNS top[c] = fmax(top[c], x[r][c]); }
KERNEL chained(int n) { COLUMNS top[c] = fmax(fmax(top[c], fabs(z[r][c]) - 1), x[r][c]); }
// CHECK: F: norms{{.*}}RTC: -1
KERNEL norms(int n) { COLUMNS top[c] = fmin(top[c], fabs(x[r][c])); }
// CHECK: F: across{{.*}}RTC: -1
KERNEL across(int n) { ROWS top[c] = fmax(top[c], x[c][r]); }
// An interchange would make this a running one. Its numbers are never NaN, so it cannot be spelt out.
// WHY: :[[@LINE+1]]:{{.*}}left alone: which of +0 and -0 a running
KERNEL whole_numbers(int n) { ROWS top[c] = fmax(top[c], (double)(order[c * N + r] - 2) * (double)(r & 1)); }
// CHECK: F: swapped{{.*}}RTC: -1
KERNEL swapped(int n) { ROWS z[r][c] = fmin(x[r][c], y[r][c]); ROWS x[r][c] = fmin(y[r][c], x[r][c]); }
// WHY: :[[@LINE+1]]:{{.*}}left alone: which of +0 and -0 fmin and fmax give
KERNEL chosen(int n) { COLUMNS z[r][c] = fmax(x[r][c], r > 5 ? 0 : y[r][c]); }
// WHY: :[[@LINE+1]]:{{.*}}left alone: which of +0 and -0 fmin and fmax give
KERNEL halves(int n) { COLUMNS z[r][c] = fmax((_Float16)x[r][c], (_Float16)y[r][c]); }
// WHY: :[[@LINE+1]]:{{.*}}left alone: which of +0 and -0 fmin and fmax give
KERNEL packed(int n) { for (int c = 0; c < n / 2; c++) for (int r = 0; r < n; r++) z[r][2 * c] = fmax(x[r][2 * c], y[r][2 * c]), z[r][2 * c + 1] = fmax(y[r][2 * c + 1], x[r][2 * c + 1]); }
void at_least(int n, double floor) { COLUMNS x[r][c] = fmax(x[r][c] * y[c][r], floor); }
KERNEL gathered(int n)
{
  for (int r = 0; r < 50; r++) {
    double best = -2;
    for (int i = 0; i < n; i++)
      best = fmax(best, left[order[r * n + i]] * right[order[r * n + i]]);
    top[r] = best;
  }
}

static KERNEL show(void)
{
  static const double values[] = {0.0, -0.0, -1};
  static unsigned seed;
  unsigned hash = 0;
  for (int i = 0; i < N * N; i++) {
    int r = i / N, c = i % N;
    hash = hash * 31 + !__builtin_signbit(x[r][c]) + 2 * !__builtin_signbit(z[r][c]) + 4 * !__builtin_signbit(top[c]);
    seed = seed * 69069 + 1;
    x[r][c] = left[i] = values[(seed >> 16) % 3], y[r][c] = values[(seed >> 22) % 3];
    right[i] = 1, order[i] = (seed >> 8) % (N * N);
  }
  for (int c = 0; c < N; c++)
    top[c] = c % 2 ? -5 : -0.0;
  printf("hash %x\n", hash);
}

int main(int argc, char **argv)
{
  int n = N * argc;
  show();
  peaks(n), show();
  chained(n), show();
  norms(n), show();
  across(n), show();
  swapped(n), show();
  chosen(n), show();
  halves(n), show();
  packed(n), show();
  at_least(n, 0), show();
  gathered(n), show();
}
