// Both routes rewrite these nests, and keep their bits.
// DEFINE: %{flags} = -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types \
// DEFINE:   -Wno-unknown-pragmas -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} -w %s %t.driver.o -o %t.old && %t.old > %t.expected
// DEFINE: %{plugin} = clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// DEFINE:   -fplugin-arg-footprint-machine=zen3 %s 2> %t.remarks
// DEFINE: %{source} = footprint optimize --machine zen3 %s -o %t.c
// DEFINE: %{gcc} = gcc %{flags} -O1 %t.c
// RUN: %{plugin} -fplugin-arg-footprint-cache=L1=2K:8 -fplugin-arg-footprint-cache=L2=16K:8 %{link}
// RUN: sort -s -t: -k2,2n %t.remarks | FileCheck %s
// RUN: %{source} --cache L1=2K:8 --cache L2=16K:8 -- %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: clang %{flags} %t.c %{link}
// RUN: %{gcc} -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %{link}
// RUN: %{gcc} -fopenmp %{link}

// With room for its rows, a sweep gains only together with the next one.
// RUN: %{plugin} -fplugin-arg-footprint-cache=L1=32K:8 -fplugin-arg-footprint-cache=L2=128K:8 %{link}
// RUN: FileCheck %s --check-prefix=PAIRED < %t.remarks
// RUN: %{source} --cache L1=32K:8 --cache L2=128K:8 -- %{flags} 2>&1 | FileCheck %s --check-prefix=STEPS
// RUN: clang %{flags} %t.c %{link}
// clang-format off
#define KERNEL(name) void name(int n, double a[n][n], double b[n][n])

KERNEL(right_looking)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}split c where the block ends
  for (int p = 0; p < n; p++) {
    for (int r = p + 1; r < n; r++)
      a[r][p] /= a[p][p];
    for (int r = p + 1; r < n; r++)
      for (int c = p + 1; c < n; c++)
        a[r][c] -= a[r][p] * a[p][c];
  }
}

__attribute__((noinline)) void close_over(int n, int d[n][n])
{
  // CHECK: [[@LINE+1]]:3: {{.*}}split j around its special iterations
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
}

// A negative loop at the last node makes the order of the updates show.
KERNEL(shortest_paths)
{
  static int lengths[260 * 260];
  for (int i = 0; i < n * n; i++)
    lengths[i] = i == n * n - 1 ? -1 : (int)(1000 * (&b[0][0])[i]);
  close_over(n, (void *)lengths);
  __builtin_memcpy(a, lengths, sizeof *lengths * n * n);
}

KERNEL(intervals)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}ordered the updates of a
  for (int width = 1; width < n; width++)
    for (int i = 0; i < n - width; i++)
      for (int k = i; k < i + width; k++) {
        double both = a[i][k] + a[k + 1][i + width];
        a[i][i + width] = both < a[i][i + width] ? both : a[i][i + width];
      }
}

KERNEL(private_scalar)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}i is innermost
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double kept = a[j][i];
      a[j][i] = b[j][i];
      b[j][i] = kept;
    }
}

// No sum overflows down the columns, but most do along the rows.
int counts[260][260];
__attribute__((noinline)) int total(int n)
{
  int sum = 0;
  // CHECK: [[@LINE+1]]:3: {{.*}}changed the order of a reduction
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 260; i++)
      sum += counts[i][j];
  return sum;
}

__attribute__((noinline)) __int128 wide_total(int n)
{
  __int128 sum = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 260; i++)
      sum += counts[i][j];
  return sum;
}

KERNEL(integer_sum)
{
  for (int i = 0; i < 260 * 260; i++)
    counts[i / 260][i % 260] = (i / 260 % 2 ? -(1 << 30) : 1 << 30) + i % 7;
  if (n) {
    a[0][0] = total(n);
    b[0][0] = (double)wide_total(n);
  }
}

KERNEL(hinted)
{
  // CHECK: [[@LINE+2]]:3: {{.*}}j is innermost
#pragma ivdep
  for (int j = 0; j < n; j++)
#ifdef __INTEL_COMPILER
#pragma vector always
#else
#pragma GCC ivdep
#endif
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

KERNEL(switched_off)
{
  // CHECK: [[@LINE+5]]:3: {{.*}}j is innermost
  // SOURCE-SAME: not in builds with OpenMP
#ifdef _OPENMP
#pragma omp parallel for collapse(2)
#endif
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

int extent[260 * 1000];
__attribute__((noinline)) void clear_extent(void *to)
{
  int (*cells)[1000] = to;
  // CHECK: [[@LINE+1]]:3: {{.*}}j is innermost
  for (int j = 0; j < extent[0]; j++)
    for (int i = 0; i < extent[1]; i++)
      cells[i][j] = 0;
}

KERNEL(bounds_in_array)
{
  static int room[260][1000];
  extent[0] = extent[1] = n;
  room[n / 2][n / 2] = 1;
  clear_extent(room);
  // The first store ends the outer loop.
  extent[2] = 3;
  clear_extent(extent);
  if (n)
    a[0][0] = room[n / 2][n / 2] + extent[0] + 2 * extent[1] + extent[2];
}

KERNEL(swapped)
{
  double (*now)[n] = a, (*next)[n] = b;
  // PAIRED: [[@LINE+2]]:3: {{.*}}skewed
  // STEPS: [[@LINE+1]]:3: {{.*}}skewed
  for (int t = 0; t < n / 8; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    double (*old)[n] = now;
    now = next;
    next = old;
  }
  if (n)
    now[0][0] = 2;
}

__attribute__((noinline)) void diffuse(int steps, int n, double u[2][n][n])
{
  // STEPS: [[@LINE+1]]:3: {{.*}}skewed
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[(t + 1) % 2][i][j] =
            0.25 * (u[t % 2][i - 1][j] + u[t % 2][i + 1][j] + u[t % 2][i][j - 1] + u[t % 2][i][j + 1]);
}

KERNEL(by_parity)
{
  static double planes[2 * 260 * 260];
  __builtin_memcpy(planes, a, sizeof(double) * n * n);
  __builtin_memcpy(planes + n * n, b, sizeof(double) * n * n);
  diffuse(n / 4 + 1, n, (void *)planes);
  __builtin_memcpy(a, planes, sizeof(double) * n * n);
  __builtin_memcpy(b, planes + n * n, sizeof(double) * n * n);
}

void flat_crout(int n, double *m, double *unused)
{
  (void)unused;
  // CHECK: [[@LINE+1]]:3: {{.*}}into blocks
  for (int d = 0; d < n; d++) {
    for (int c = d; c < n; c++) {
      double s = m[d * n + c];
      for (int q = 0; q < d; q++)
        s -= m[d * n + q] * m[q * n + c];
      m[d * n + c] = s;
    }
    for (int r = d + 1; r < n; r++) {
      double s = m[r * n + d];
      for (int q = 0; q < d; q++)
        s -= m[r * n + q] * m[q * n + d];
      m[r * n + d] = s / m[d * n + d];
    }
  }
}

KERNEL(tiled_by_hand)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}gave each iteration of a block its own sums
  for (int top = 0; top < n - 3; top += 4)
    for (int j = 0; j < n; j++) {
      double sums[4];
      for (int u = 0; u < 4; u++)
        sums[u] = u;
      for (int k = 0; k < n; k++)
        for (int u = 0; u < 4; u++)
          sums[u] += b[top + u][k] * b[k][j];
      for (int u = 0; u < 4; u++)
        a[top + u][j] = sums[u];
    }
}

__attribute__((noinline)) void mean(int frames, int width, int height, double *to, double *video)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}reordered to f, p
  for (int p = 0; p < width * height; p++)
    for (int f = 0; f < frames; f++)
      to[p] += video[f * width * height + p];
}

KERNEL(flat_frames) { mean(n, n / 3, 3, &a[0][0], &b[0][0]); }

__attribute__((noinline)) void strided(int n, double *a, double *b, int row_step, int column_step)
{
  // CHECK: [[@LINE+1]]:3: {{.*}}reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i * row_step + j * column_step] = a[(i - 1) * row_step + j * column_step] / 2 + b[i * n + j];
}

KERNEL(unit_stride) { strided(n, &a[0][0], &b[0][0], n, 1); }
KERNEL(other_stride) { strided(n, &a[0][0], &b[0][0], 1, n); }

KERNEL(both_switched_off)
{
  // PAIRED: [[@LINE+3]]:3: {{.*}}fused 2 loops
  // STEPS: [[@LINE+2]]:3: {{.*}}fused 2 loops
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[i][j];
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] -= a[i][j];
}

void (*const kernels[])(int, double *, double *) = {right_looking, shortest_paths, intervals,
    private_scalar, integer_sum, hinted, switched_off, bounds_in_array, swapped, by_parity,
    flat_crout, tiled_by_hand, flat_frames, unit_stride, other_stride, both_switched_off, 0};
