// Each nest that stays gets a reason, and compiles to the same code as without the plugin.
// RUN: clang -O3 -S %s -o %t.with.s -fplugin=%plugin -fplugin-arg-footprint-cache=L1=32K:8 -Rpass=footprint -Rpass-missed=footprint -fno-caret-diagnostics 2>&1 | sort -s -t: -k2,2n | FileCheck %s
// RUN: clang -O3 -S %s -o %t.without.s -Rpass=footprint
// RUN: diff %t.with.s %t.without.s

void add(int n, double a[n][n], double b[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: {{.*}} [-Rpass-missed=footprint]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[i][j];
}

void visit(double *);

void calls(int n, double a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it calls visit
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      visit(&a[j][i]);
}

void shared(int n, volatile double a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it has a volatile load
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] += 1;
}

void rows(int n, double ***a)
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: {{.*}}as with row pointers
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][i][j] += 1;
}

void counts(int n, _Atomic int a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it has an atomic add
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j]++;
}

void stops(int n, double a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: {{.*}}early exit
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[i][j] < 0)
        break;
      a[i][j] += 1;
    }
}

_Noreturn void fail(void);

void asserts(int n, double a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it may stop early by calling fail
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[i][j] < 0)
        fail();
      a[i][j] += 1;
    }
}

void rotates(int n, _Complex double a[n][n], _Complex double by)
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it multiplies {{.*}}-fcx-fortran-rules
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] *= by;
}

struct cell {
  float weight;
  double sum;
};

void mixed(int n, struct cell a[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: it uses fields {{.*}}of different sizes
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j].sum += a[i][j].weight;
}

static inline void halve(int n, double *restrict to, const double *restrict from)
{
  for (int i = 0; i < n; i++)
    to[i] = from[i] / 2;
}

void scoped(int n, double a[n][n], double b[n][n])
{
  // CHECK: left-alone.c:[[@LINE+1]]:3: remark: left alone: no legal order is predicted
  for (int i = 0; i < n; i++)
    halve(n, a[i], b[i]);
}
