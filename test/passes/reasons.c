// A reason names what is at fault, once.
// RUN: clang -O3 -g -fplugin=%plugin -Rpass-missed=footprint -fno-caret-diagnostics -c %s \
// RUN:   -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark
// clang-format off
void layer(int n, double (*squash)(double), const double *w, const double *x, double *y)
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}calls a function through a pointer (line [[@LINE+5]])
  for (int u = 0; u < n; u++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += *w++ * x[i];
    y[u] = squash(sum);
  }
}

void scale(int n, double a[n][n])
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}whether one of its loops runs depends on data (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    if (a[0][j] > 0)
      for (int i = 1; i < n; i++)
        a[i][j] *= 2;
}

void unrolled(int n, double *a)
{
  for (int v = 0; v < 4; v++)
    // CHECK: [[@LINE+1]]:5: remark: {{.*}}a subscript of a is not affine in the iterators (line [[@LINE+3]])
    for (int x = 0; x < n; x++)
      for (int y = 0; y < n; y++)
        a[v * n * n + x * n + y] += a[y * y];
}

void upwind(int n, const double *flow, const double *v, const int *skip, double *out)
{
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}a subscript of v depends on data (line [[@LINE+4]])
  for (int y = 1; y < n; y++)
    for (int x = 0; x < n; x++) {
      int row = flow[y * n + x] < 0 ? y - skip[x] : y;
      out[y * n + x] = v[row * n + x];
    }
}
