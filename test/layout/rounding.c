// A new layout changes which iterations are vectorised, and what is packed. The bits stay.
// RUN: footprint optimize %s --machine zen3 --regroup force --pad force --fuse off -o %t.c 2>&1 | FileCheck %s
// RUN: for cc in "gcc -O3" "clang -O2"; do $cc -march=native %s -o %t.old && %t.old > %t.expected && \
// RUN:   $cc -march=native %t.c -o %t.new && %t.new | cmp - %t.expected || exit 1; done
// RUN: clang -O2 -march=native %s -o %t.new -fplugin=%plugin -fplugin-arg-footprint-regroup=force
// RUN: %t.new | cmp - %t.expected
// RUN: footprint optimize %s --machine zen3 --regroup force -o %t.c -- --target=aarch64-linux-gnu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ORDERED
// RUN: clang -O2 --target=aarch64-linux-gnu -S %s -o %t.s -fplugin=%plugin -Rpass-missed=footprint \
// RUN:   -fplugin-arg-footprint-regroup=force 2>&1 | FileCheck %s --check-prefix=ORDERED
// CHECK-DAG: group with ramp_x could change how a product of constants
// CHECK-DAG: regrouped shared_x and shared_y
// CHECK-DAG: regrouped uneven_x and uneven_y
// CHECK-DAG: regrouped even_x and even_y
// CHECK-DAG: regrouped dot_x and dot_y
// CHECK-DAG: group with rows_y could change how a product of constants
// CHECK-DAG: group with helped_x could change how a product of constants
// CHECK-DAG: regrouped rooted_x and rooted_y
// CHECK-DAG: group with bulky_x could change the rounding in bulk, which is too large to check
// CHECK-DAG: padded grid
// CHECK: so it keeps the old ones
// RUN: footprint optimize %s --machine zen3 --regroup force -o %t.c -- -ffp-contract=fast 2>&1 \
// RUN:   | grep 'did not regroup even_x and even_y .* which products are fused'
// RUN: footprint optimize %s --machine zen3 --regroup force -- -ffp-contract=off | not grep 'NEW_[L]AYOUT'
// ORDERED: did not regroup dot_x and dot_y {{.*}} rounded
// clang-format off
int printf(const char *, ...);
enum { N = 1000 };
double in[2 * N], out[3 * N];
#define EACH for (int i = 0; i < N; i++)
#define KERNEL __attribute__((noinline)) void

KERNEL ramp(void)
{
  static double ramp_x[N], ramp_y[N];
  EACH ramp_x[i] = in[i], ramp_y[i] = -in[i];
  for (int i = 0; i < 256; i++) out[i] = (i * 0.1 + ramp_x[i]) / (ramp_y[i] + 9);
}
KERNEL shared(void)
{
  static double shared_x[N], shared_y[N];
  EACH { shared_x[i] += in[i] * 0.3; shared_y[i] += in[i] * 0.3; }
  EACH out[i] = shared_x[i] + shared_y[i];
}
KERNEL uneven(void)
{
  static double uneven_x[N], uneven_y[N];
  EACH { uneven_x[i] += in[i] * 0.3; uneven_y[i] += in[i]; }
  EACH out[i] = uneven_x[i] + uneven_y[i];
}
KERNEL even(void)
{
  static double even_x[N], even_y[N];
  EACH { even_x[i] += in[i] * 0.3; even_y[i] += out[i] * 0.3; }
  EACH out[i] = even_x[i] + even_y[i];
}
KERNEL dot(void)
{
  static double dot_x[N], dot_y[N];
  double sum = 0;
  EACH dot_x[i] = in[i], dot_y[i] = out[i];
  EACH sum += dot_x[i] * dot_y[i];
  out[0] = sum + __LINE__;
}
KERNEL rows(void)
{
  static float rows_x[N][3], rows_y[N];
  EACH rows_x[i][1] = rows_y[i] = in[i];
  for (int i = 0; i < N - 3; i++) rows_y[i] += i * 0.1f;
  EACH out[i] = rows_x[i][1] + rows_y[i];
}
KERNEL padded(void)
{
  static float grid[512][512];
  for (int i = 0; i < 512 * 512; i++) grid[i / 512][i % 512] = in[i % N];
  for (int j = 0; j < 512; j++) for (int i = 0; i < 509; i++) grid[i][j] += i * 0.1f;
  EACH out[i] = grid[i % 512][i / 2];
}
static double raised(int i, double base) { return i * 0.1 + base; }
KERNEL helped(void)
{
  static double helped_x[N], helped_y[N];
  EACH helped_x[i] = in[i], helped_y[i] = -in[i];
  for (int i = 0; i < 256; i++) out[i] = raised(i, helped_x[i]) / (helped_y[i] + 9);
}
// The search through calls must end.
static int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }
#pragma GCC optimize("fast-math")
KERNEL recursive(void)
{
  static int counts_x[N], counts_y[N];
  EACH counts_x[i] = depth(i % 5), counts_y[i] = i;
  EACH out[i] = counts_x[i] + counts_y[i];
}
#pragma GCC reset_options
KERNEL rooted(void)
{
  static double rooted_x[N], rooted_y[N];
  EACH rooted_x[i] = in[i], rooted_y[i] = -in[i];
  EACH { int k = depth(i % 9); out[i] = rooted_x[k] / (rooted_y[k] + 9); }
}
#define TEN(x) x x x x x x x x x x
static unsigned bulk(unsigned n) { TEN(TEN(TEN(n ^= n << 3; n += n >> 5; n ^= n << 7; n -= n >> 2;))) return n; }
KERNEL bulky(void)
{
  static int bulky_x[N], bulky_y[N];
  EACH bulky_x[i] = i, bulky_y[i] = -i / 2;
  EACH { int k = bulk(i) % N; out[i] = bulky_x[k] + bulky_y[k]; }
}

int main(void)
{
  void (*volatile kernels[])(void) = {ramp, shared, uneven, even, dot, rows, padded, helped, recursive, rooted, bulky};
  for (int each = 0; each < 22; each++) {
    EACH in[i] = 1.0 / (i + each + 1);
    kernels[each / 2]();
    EACH printf("%d %a\n", __LINE__, out[i]);
  }
}
