// One extreme over a whole nest, with its place. Both routes keep ties, NaNs and signed zeros.
// DEFINE: %{flags} = -O3 -ffp-contract=off -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 -fplugin-arg-footprint-cache=L1=2K:8 \
// RUN:   -fplugin-arg-footprint-cache=L2=16K:8 %s 2> %t.remarks %{link}
// RUN: sort -s -t: -k2,2n %t.remarks | FileCheck %s
// RUN: footprint optimize --machine zen3 --cache L1=2K:8 --cache L2=16K:8 %s -o %t.c -- %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SOURCE
// RUN: clang %{flags} %t.c %{link}
// RUN: gcc %{flags} -O1 -fsanitize=undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// clang-format off
#include <math.h>
#include <stdlib.h>
#define KERNEL(name) __attribute__((noinline)) void name(int n, double a[n][n], double b[n][n])
#define KEEP(x, y, z) if (n > 2) a[0][0] = (x), a[0][1] = (y), a[0][2] = (z)

KERNEL(first_least)
{
  double least = INFINITY;
  int row = -1, column = -1;
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] < least) {
        least = b[i][j];
        row = i;
        column = j;
      }
  KEEP(least, row, column);
}

KERNEL(last_greatest)
{
  double greatest = -INFINITY;
  long place = -1;
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (greatest <= b[i][j]) {
        place = (long)i * n + j;
        greatest = b[i][j];
      }
  KEEP(greatest, place, 0);
}

KERNEL(both)
{
  int low = 3, high = 3, low_row = -1, high_row = -1;
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}reordered to i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      int level = (int)(a[i][j] * 7);
      if (level <= low) { low = level; low_row = i; }
      if (abs(level) > high) { high = abs(level); high_row = i; }
    }
  KEEP(low + 1000 * high, low_row, high_row);
}

static void search_among(int n, double a[n][n], double b[n][n], double x, double y, double z)
{
  for (int i = 0; i < n * n; i++)
    (&b[0][0])[i] = (&b[0][0])[i] < 0.4 ? x : (&b[0][0])[i] < 0.8 ? y : z;
  first_least(n, a, b);
  if (n > 2)
    a[1][0] = a[0][0], a[1][1] = a[0][1], a[1][2] = a[0][2];
  last_greatest(n, a, b);
}

KERNEL(zeros) { search_among(n, a, b, NAN, 0.0, -0.0); }
KERNEL(infinities) { search_among(n, a, b, NAN, -INFINITY, NAN); }
KERNEL(no_numbers) { search_among(n, a, b, NAN, NAN, NAN); }

// What is kept is rounded, so a later value may beat an equal one.
KERNEL(rounded)
{
  float least = 2;
  int row = -1;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] < least) { least = b[i][j]; row = i; }
  KEEP(least, row, 0);
}

KERNEL(counts_records)
{
  double least = 2;
  int records = 0;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] < least) { least = b[i][j]; records = records + 1; }
  KEEP(least, records, 0);
}

// The first value of a column is its record so far, though the source never takes it.
KERNEL(divides)
{
  int top = 0, quotient = 0;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if ((int)b[i][j] > top) { top = (int)b[i][j]; quotient = 1000 / (int)b[i][j]; }
  KEEP(top, quotient, 0);
}

KERNEL(loads)
{
  double top = 1e9, above = 0;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] > top) { top = b[i][j]; above = a[i - 1][j]; }
  KEEP(top, above, 0);
}

#ifndef BEATS
#define BEATS >
#define TRACE(statement)
#endif
KERNEL(macros)
{
  double top = 0;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] BEATS top) top = b[i][j];
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] > top) { TRACE(b[0][0]++) top = a[i][j]; }
  KEEP(top, 0, 0);
}

void (*const kernels[])(int, double *, double *) = {first_least, last_greatest, both, zeros,
    infinities, no_numbers, rounded, counts_records, divides, loads, macros, 0};
