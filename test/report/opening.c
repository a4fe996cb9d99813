// A report opens with the misses, their causes and the next cliff, and no part contradicts them.
// DEFINE: %{options} = --cache L1=32K:8 --cache L2=1M:16
// RUN: footprint analyze %{options} %s --param rows=500 --param n=300 --param gap=9000 > %t
// RUN: FileCheck %s < %t

// CHECK-LABEL: region in far_rows
// CHECK-NEXT: sizes:
// CHECK-NEXT: misses in L1: {{.*}} first touches of {{.*}}% lost reuses of a
// CHECK:      misses in L2: 100% first touches
// CHECK-NEXT: next cliff: a stops fitting L2 above n = 4{{3..}} (in loop i, line [[#@LINE+8]];
// CHECK-NEXT: on hardware: 100% of L2's misses are in streams
// CHECK:      i a[i + 5][j] -> a[i - 5][j] 24*n 3*n{{$}}
// CHECK:      i a[i + 5][j] -> a[i - 5][j] 10 240*n{{.*}} 15*n/4{{.*}} 70.{{.}} KiB, fits L2
// CHECK-NOT:  fully associative
// CHECK:      a stops fitting L1 above n = 13{{.}},
void far_rows(int rows, int n, double b[rows][n], double a[rows][n])
{
  for (int i = 5; i < rows - 5; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[i + 5][j] * a[i - 5][j];
}

// RUN: footprint analyze %{options} %s --function far_rows | FileCheck %s --check-prefix=UNSIZED
// UNSIZED:      misses: about {{.*}} first touches; about 3*rows*n/8
// UNSIZED-NEXT: first cliff: a stops fitting L1 above n = 13{{.}} (
// RUN: footprint annotate %{options} %s --function far_rows --param rows=500 --param n=300 --diff \
// RUN:   | grep '^+' > %t.comment
// RUN: grep '\* next cliff: a stops fitting L2 above n = 43' %t.comment
// RUN: not grep '.\{102\}' %t.comment

// A near and a far reuse of one array get a line each.
// CHECK-LABEL: region in two_spans
// CHECK:     span bytes lines
// CHECK-DAG: x[i + 1] -> x[i]{{( \(\+.\))?}} 1 {{.*}} fits L1
// CHECK-DAG: x[i] -> x[i - 4000]{{( \(\+.\))?}} 4000 {{.*}} fits L2
void two_spans(double *y, double *x)
{
  for (int i = 4000; i < 100000; i++)
    y[i] = x[i + 1] + x[i] + x[i - 4000];
}

// Of two pairs, only one occurs at these sizes.
// CHECK-LABEL: region in delayed
// CHECK: span bytes lines
// CHECK-NEXT: x[i] -> x[i - gap] (+1) gap {{.*}} fits L2
void delayed(int gap, double *y, double *x)
{
  for (int i = gap; i < 100000; i++)
    y[i] = x[i] * x[i - gap];
}

// CHECK-LABEL: region in crowded
// CHECK:     misses in L1: {{9.|100}}% set conflicts in a
// CHECK-NOT: on hardware
// CHECK:     fits L1
// CHECK:     "fits" holds for a fully associative cache
void crowded(double a[64][512])
{
  for (int t = 0; t < 500; t++)
    for (int i = 0; i < 64; i++)
      a[i][0] += 1;
}

// A column is no stream.
// CHECK-LABEL: region in column
// CHECK-NOT: on hardware
// CHECK:     accesses
// RUN: footprint analyze %{options} %s --function column | FileCheck %s --check-prefix=MUCH
// MUCH: Little is lost but first touches (6.1 MiB in column)
void column(double a[100000][100])
{
  for (int i = 0; i < 100000; i++)
    a[i][0] = 1;
}

// Sizes at which the loop never ends get neither misses nor a cliff.
// RUN: footprint analyze %{options} %s --function endless --param n=100 --param step=-4 \
// RUN:   | FileCheck %s --check-prefix=ENDLESS --implicit-check-not=cliff
// ENDLESS: the formulas below are for other sizes: with n = 100 the model of 'endless' does not hold
void endless(int n, int step, double a[n])
{
  for (int start = 0; start < n; start += step)
    for (int i = start; i < n && i < start + step; i++)
      a[i] = 1;
}
