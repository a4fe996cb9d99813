// Constants that pass between a function and its callers keep their rounding, in one file or two.
// DEFINE: %{new} = -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -mllvm -polly-codegen-emit-rtc-print
// DEFINE: %{same} = %t.old > %t.expected && %t.new > %t.out && grep '^got' %t.out | diff %t.expected - && \
// DEFINE:   FileCheck %s < %t.out
// RUN: clang -O2 -march=native -DKERNELS -DMAIN %s -o %t.old
// RUN: clang -O2 -march=native -DKERNELS -DMAIN %s -o %t.new %{new} && %{same}
// RUN: for lto in full thin; do cc="clang -O2 -march=native -flto=$lto" && $cc -c -DMAIN %s -o %t.main.o && \
// RUN:   $cc -DKERNELS %s %t.main.o -o %t.old && $cc -c -DKERNELS %s -o %t.o %{new} && \
// RUN:   $cc %t.o %t.main.o -o %t.new && %{same} || exit 1; done
#include <stdio.h>
#include <string.h>

enum { N = 700 };
extern double x[N][N], y[N][N];
extern const double tenth;
struct view { double *data; };
void scaled(int n, double u), product(int n, double u, double v), outside(int n);
void indexed(int n, double *out, int k), pointed(int n, struct view *out), copied(int n, double *out);
void delegated(int n, double *out);

#ifdef KERNELS
#define EACH for (int c = 0; c < n; c++) for (int r = 0; r < n; r++)
// CHECK: F: {{scaled|main}}{{.*}}RTC: -1
void scaled(int n, double u) { EACH x[r][c] += u * y[r][c]; }
void product(int n, double u, double v) { EACH x[r][c] += u * v; }
void outside(int n) { EACH x[r][c] += tenth * 10; }
void indexed(int n, double *out, int k) { EACH x[r][c] += y[c][r]; out[k] = 0.1; }
void pointed(int n, struct view *out) { EACH x[r][c] += y[c][r]; out->data[0] = 0.1; }
void copied(int n, double *out)
{
  static const double table[] = {0.1, 0.2, 0.3};
  EACH x[r][c] += y[c][r];
  memcpy(out, table, sizeof table);
}
static void set(double *out) { *out = 0.1; }
void delegated(int n, double *out) { EACH x[r][c] += y[c][r]; set(out); }
#endif

#ifdef MAIN
double x[N][N], y[N][N];
const double tenth = 0.1;
volatile double minus_one = -1;
#define SHOW(value) printf("got %a\n", value)

int main(int argc, char **argv)
{
  int n = N * argc;
  double a[3], b[3], c[3], d[3];
  x[1][1] = minus_one, y[1][1] = 10, scaled(n, 0.1), SHOW(x[1][1]);
  x[1][1] = minus_one, product(n, 0.1, 10), SHOW(x[1][1]);
  x[1][1] = minus_one, outside(n), SHOW(x[1][1]);
  indexed(n, a, 2), SHOW(a[2] * 10 + minus_one);
  pointed(n, &(struct view){b}), SHOW(b[0] * 10 + minus_one);
  copied(n, c), SHOW(c[0] * 10 + minus_one);
  delegated(n, d), SHOW(d[0] * 10 + minus_one);
}
#endif
