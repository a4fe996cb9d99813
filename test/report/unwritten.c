// An array of zeros that nothing writes has one page behind it, however large it is.
// RUN: footprint analyze --cache L1=32K:8 %s --function total > %t
// RUN: grep 'never writes' %t | FileCheck %s
// CHECK:      note: This file never writes zeros,
// CHECK-NEXT: note: This file never writes points,
// CHECK-NOT:  never
enum { N = 200000 };
static double zeros[N], assigned[N], passed[N], pointed_to[N], addressed[N], small[8];
static double initialised[N] = {1};
static struct {
  double x, y;
} points[N];
double visible[N];
double *pointer = pointed_to;

void fill(double *);

void prepare(void)
{
  assigned[(int)zeros[0]]++;
  fill(passed);
  fill(&addressed[0]);
}

double total(void)
{
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += zeros[i] + assigned[i] + passed[i] + pointed_to[i] + addressed[i] + small[0] +
           initialised[i] + points[i].x + visible[i];
  return sum;
}
