// These nests gain by vectors of 32 bytes. Both routes rewrite them, and keep their bits.
// REQUIRES: avx2
// DEFINE: %{flags} = -O3 -march=haswell -ffp-contract=off -w -Wno-incompatible-pointer-types
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 %s 2> %t.remarks %{link}
// RUN: sort -s -t: -k2,2n %t.remarks | FileCheck %s --check-prefixes=CHECK,PLUGIN
// RUN: footprint optimize --machine zen3 %s -o %t.c -- %{flags} 2>&1 | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: clang %{flags} %t.c %{link}
// RUN: gcc %{flags} -O1 -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// clang-format off
#define KERNEL(name) void name(int n, double a[n][n], double b[n][n])

// Elements beside the diagonal get no update from the innermost loop.
#define MAX(x, y) ((x) >= (y) ? (x) : (y))
__attribute__((noinline)) void fold(int n, int best[n][n])
{
  // CHECK: [[@LINE+1]]:3: {{.*}}ordered the updates of best
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      best[i][j] = MAX(best[i][j], best[i][j - 1]);
      if (i < j - 1)
        best[i][j] = MAX(best[i][j], best[i + 1][j - 1] + 3);
      else
        best[i][j] = MAX(best[i][j], best[i + 1][j]);
      for (int k = i + 1; k < j; k++)
        best[i][j] = MAX(best[i][j], best[i][k] + best[k + 1][j]);
    }
}

KERNEL(folding)
{
  static int scores[260 * 260];
  for (int i = 0; i < n * n; i++)
    scores[i] = (int)(10 * (&b[0][0])[i]) % 7 - 4;
  fold(n, (void *)scores);
  __builtin_memcpy(a, scores, sizeof *scores * n * n);
}

__attribute__((noinline)) void spread(int n, float *to, const float *from)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}split x around its special iterations
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int here = y * n + x;
      int left = x == 0 ? here : here - 1, right = x == n - 1 ? here : here + 1;
      int up = y == 0 ? here : here - n;
      to[here] = from[left] + from[right] - from[up] * from[here];
    }
}

KERNEL(clamped)
{
  static float from[260 * 260], to[260 * 260];
  for (int i = 0; i < n * n; i++)
    from[i] = (&b[0][0])[i];
  spread(n, to, from);
  __builtin_memcpy(a, to, sizeof *to * n * n);
}

KERNEL(running_sum)
{
  double error = 0;
  // CHECK: [[@LINE+1]]:3: {{.*}}gave each iteration of a block its own {{(change|error|intermediate values|, )+}}; distributed j
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      double change = (b[i - 1][j - 1] + b[i - 1][j + 1] + b[i + 1][j - 1] + b[i + 1][j + 1]) /
                      (b[i - 1][j] + b[i + 1][j]) / (b[i][j - 1] + b[i][j + 1]) / b[i][j] / (b[i][j] + 1);
      error += change * change;
      a[i][j] = change;
    }
  if (n)
    a[0][0] = error;
}

static void record(const float *value, double *to) { *to = *value; }
static void (*volatile recorder)(const float *, double *) = record;

// The sum is in memory, and other work follows it.
KERNEL(residual)
{
  enum { MOST = 260 };
  static float old[MOST][MOST], new[MOST][MOST];
  for (int i = 0; i < n * n; i++)
    old[i / n][i % n] = (&b[0][0])[i];
  float error = 0;
  // CHECK: [[@LINE+1]]:3: {{.*}}distributed j into 2 loops
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      float mean = (old[i - 1][j - 1] + old[i - 1][j + 1] + old[i + 1][j - 1] + old[i + 1][j + 1]) /
                   (old[i - 1][j] + old[i + 1][j]) / (old[i][j - 1] + old[i][j + 1]);
      float change = mean / old[i][j];
      error += change * change;
      new[i][j] = change;
    }
  if (n > 2) {
    recorder(&error, &a[0][0]);
    recorder(&new[n / 2][1], &a[0][1]);
  }
}

__attribute__((noinline)) void conduct(int steps, int nz, int ny, int nx, float *now, float *next)
{
  for (int t = 0; t < steps; t++) {
    // PLUGIN: [[@LINE+2]]:5: {{.*}}split x around its special iterations
    // SOURCE: [[@LINE-2]]:3: {{.*}}split x around its special iterations
    for (int z = 0; z < nz; z++)
      for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
          int c = x + y * nx + z * nx * ny;
          next[c] = (now[x == 0 ? c : c - 1] + now[x == nx - 1 ? c : c + 1] +
                     now[y == 0 ? c : c - nx] + now[y == ny - 1 ? c : c + nx] +
                     now[z == 0 ? c : c - nx * ny] + now[z == nz - 1 ? c : c + nx * ny]) * 0.125f;
        }
    float *old = now;
    now = next;
    next = old;
  }
}

KERNEL(volume)
{
  static float one[260 * 260], other[260 * 260];
  for (int i = 0; i < n * n; i++)
    one[i] = other[i] = (&b[0][0])[i];
  conduct(n % 32 + 20, n / 4, 4, n, one, other);
  __builtin_memcpy(a, one, sizeof *one * n * n);
}

KERNEL(upwind)
{
  for (int y = 1; y < n - 1; y++)
    // PLUGIN: [[@LINE+1]]:5: remark: loads from both places
    for (int x = 0; x < n; x++) {
      int from = a[y][x] < 0.5 ? y + 1 : y - 1;
      a[y][x] = b[from][x] / (b[y][x] + 1) / (a[y][x] + 2);
    }
}

void (*const kernels[])(int, double *, double *) = {folding, clamped, running_sum, residual,
    volume, upwind, 0};
