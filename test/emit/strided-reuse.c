// A loop gets no vector hint if a strided element is written and used again in one iteration.
// RUN: footprint optimize --machine zen3 --cache L1=1K:4 --cache L2=8K:8 %s -o %t.c
// RUN: FileCheck %s < %t.c
// RUN: clang -O2 %s -o %t.before && %t.before > %t.expected
// RUN: sed 's/^ *#pragma GCC diagnostic pop/ran++;\n&/' %t.c > %t.counted.c
// RUN: clang -O2 %t.counted.c -o %t.after && %t.after 2> %t.ran | diff %t.expected -
// RUN: grep -x 'new loops: 5' %t.ran
// clang-format off
#include <stdio.h>

#define N 128
typedef double row[N];
int ran;

// CHECK-LABEL: {{^}}void odd_half(
// CHECK-NOT: {{^ +}}FP_VECTOR_LOOP
void odd_half(int n, row *pairs, row *marks, row *sums, double *fill)
{
  for (int j = 0; j < n / 2; j++)
    for (int i = 0; i < n; i++) {
      sums[i][j] = pairs[i][2 * j] / fill[j] / 3 / 5 / 7;
      pairs[i][2 * j + 1] = fill[j];
      marks[i][j] = 1;
      sums[i][j] += pairs[i][2 * j + 1];
    }
}

// CHECK-LABEL: {{^}}void short_rows(
// CHECK-NOT: {{^ +}}FP_VECTOR_LOOP
void short_rows(int n, double (*pairs)[N][2], row *marks, row *sums, double *fill)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      sums[i][j] = pairs[i][j][0] / fill[j] / 3 / 5 / 7;
      pairs[i][j][1] = fill[j];
      marks[i][j] = 2;
      sums[i][j] += pairs[i][j][1];
    }
}

struct track { double weight; struct { float from, to; } legs[N]; };

// CHECK-LABEL: {{^}}void narrow_fields(
// CHECK-NOT: {{^ +}}FP_VECTOR_LOOP
void narrow_fields(int n, struct track *tracks, float (*marks)[N], row *sums, double *fill)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      sums[i][j] = tracks[i].legs[j].from;
      tracks[i].legs[j].to = fill[j];
      marks[i][j] = 3;
      sums[i][j] += tracks[i].legs[j].to + tracks[i].weight;
    }
}

// CHECK-LABEL: {{^}}void only_read_first(
// CHECK: {{^ +}}FP_VECTOR_LOOP
void only_read_first(int n, row *pairs, row *marks, row *sums, double *fill)
{
  for (int j = 0; j < n / 2; j++)
    for (int i = 0; i < n; i++) {
      sums[i][j] = pairs[i][2 * j] / fill[j] / 3 / 5 / 7;
      marks[i][j] = 4;
      sums[i][j] += pairs[i][2 * j + 1];
      pairs[i][2 * j + 1] = fill[j];
    }
}

// CHECK-LABEL: {{^}}void side_by_side(
// CHECK: {{^ +}}FP_VECTOR_LOOP
void side_by_side(int n, row *values, row *marks, row *sums, double *fill)
{
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      values[i][j] = fill[j];
      marks[i][j] = 5;
      sums[i][j] += values[i][j];
    }
}

double wide[N][N], deep[N][N][2], flags[N][N], totals[N][N], ramp[N];
float small_flags[N][N];
struct track all_tracks[N];

static void report(void)
{
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    sum += totals[i / N][i % N];
  printf("%.0f\n", sum);
}

int main(void)
{
  // Keep the compiler from seeing that the arrays are apart.
  void *volatile at[] = {wide, deep, all_tracks, flags, small_flags, totals, ramp};
  for (int j = 0; j < N; j++)
    ramp[j] = j + 1;
  odd_half(N, at[0], at[3], at[5], at[6]), report();
  short_rows(N, at[1], at[3], at[5], at[6]), report();
  narrow_fields(N, at[2], at[4], at[5], at[6]), report();
  only_read_first(N, at[0], at[3], at[5], at[6]), report();
  side_by_side(N, at[0], at[3], at[5], at[6]), report();
  fprintf(stderr, "new loops: %d\n", ran);
}
