/* Products that GCC fuses into additions, or must not. */
// clang-format off
#include <stdio.h>

enum { N = 40000, SIDE = 200 };
#define KERNEL static __attribute__((noinline)) void
static double a[N], b[N], c[N], y[N], z[N], kept[N], stored[N], scaled[N];
static float narrow[N];
static double m[SIDE][SIDE], u[SIDE][SIDE], v[SIDE][SIDE];
static struct { double product, sum; } pairs[N];

KERNEL shrunk(int n)
{
  for (int i = 0; i < n; i++) stored[i] = -(a[i] * b[i]);
  for (int i = 0; i < n; i++) y[i] = stored[i] + a[i] * c[i];
}

KERNEL overwritten(int n)
{
  for (int i = 0; i < n; i++) z[i] *= a[i];
  for (int i = 0; i < n; i++) z[i] -= c[i];
}

KERNEL through_scalar(int n)
{
  for (int i = 0; i < n; i++) { double p = a[i] * c[i]; scaled[i] = p; }
  for (int i = 0; i < n; i++) y[i] -= scaled[i];
}

KERNEL single(int n)
{
  for (int i = 0; i < n; i++) narrow[i] = (float)a[i] * (float)b[i];
  for (int i = 0; i < n; i++) narrow[i] -= (float)c[i];
}

KERNEL fields(int n)
{
  for (int i = 0; i < n; i++) pairs[i].product = a[i] * b[i];
  for (int i = 0; i < n; i++) pairs[i].product -= c[i];
}

KERNEL still_fused(int n)
{
  for (int i = 0; i < n; i++) { double p = a[i] * b[i]; kept[i] = p - c[i]; }
  for (int i = 0; i < n; i++) z[i] += kept[i];
}

KERNEL twins(int n)
{
  for (int i = 0; i < n; i++) z[i] = a[i] * z[i] - c[i];
  for (int i = 0; i < n; i++) y[i] += a[i] * b[i];
  for (int i = 0; i < n; i++) kept[i] = a[i] * b[i];
}

KERNEL expanded(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double p = u[i][j] * v[i][j];
      m[i][j] -= p;
    }
}

KERNEL hoisted(int n)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      m[i][j] += a[j] * b[j] + u[i][j];
}

KERNEL dot_products(int n)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        m[i][j] += u[i][k] * v[k][j];
}

KERNEL updates(int n)
{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        m[i][j] += u[i][k] * v[k][j];
}

static void (*volatile const kernels[])(int) = {shrunk, overwritten, through_scalar, single, fields,
    still_fused, twins, expanded, hoisted, dot_products, updates};
enum { SWEEPS = 7 };

static unsigned long hash(const void *data, size_t size)
{
  unsigned long sum = 0;
  while (size--)
    sum = sum * 31 + ((const unsigned char *)data)[size];
  return sum;
}

int main(void)
{
  for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    for (int i = 0; i < N; i += 1 + (k > N)) {
      a[i] = u[i / SIDE][i % SIDE] = 1.0 / (i % 89 + 3);
      b[i] = v[i / SIDE][i % SIDE] = (i % 7 - 3) / 9.0;
      c[i] = m[i / SIDE][i % SIDE] = y[i] = z[i] = 1.0 / (i % 83 + 7);
    }
    kernels[k](k < SWEEPS ? N : SIDE);
    printf("%u %lx %lx %lx %lx %lx %lx\n", k, hash(y, sizeof y), hash(z, sizeof z), hash(m, sizeof m),
           hash(narrow, sizeof narrow), hash(pairs, sizeof pairs), hash(kept, sizeof kept));
  }
  return 0;
}
