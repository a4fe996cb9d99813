// Advice agrees with the rest of the report.
// DEFINE: %{analyze} = footprint analyze %s --cache L1=32K:8 --cache L2=1M:16

// It tells of the last cache that the data outgrows, and only of the chosen function.
// RUN: %{analyze} --function spread --param n=100000 | FileCheck %s --check-prefix=LARGE --implicit-check-not=advice:
// RUN: %{analyze} --function spread --param n=4000 | FileCheck %s --check-prefix=MEDIUM
// RUN: %{analyze} --function spread --param n=100 | not grep advice:
// LARGE: advice: split cells, {{.*}} between L2 and memory: 9{{[0-9]}}% less
// MEDIUM: advice: split cells, {{.*}} between L1 and L2: 9{{[0-9]}}% less

// In JSON it starts from the region's own traffic.
// RUN: %{analyze} --function spread --param n=4000 --format json > %t.json
// RUN: python3 -c "import json, sys; d = json.load(sys.stdin); \
// RUN:   assert [sum(c['before'].values()) for c in d['layouts'][0]['caches']] == \
// RUN:          [c['traffic_bytes'] for c in d['regions'][0]['caches']]" < %t.json

// A caller's loop of unknown length makes a guess.
// RUN: %{analyze} --function total | FileCheck %s --check-prefix=CALLED --implicit-check-not=advice:
// CALLED: advice: split grid, {{.*}}, at guessed sizes:

// The caps on static data do not hold for the heap.
// RUN: %{analyze} --function pairs | FileCheck %s --check-prefix=HEAP
// HEAP: advice: regroup x and y by element, {{.*}}; every use is visible

#include <stdlib.h>

struct cell {
  double heat, rest[3], flow[4];
};

double spread(int n, const struct cell *cells)
{
  double sum = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < n; j++)
      sum += cells[j].heat;
  return sum;
}

struct cell grid[50000];
double total(void)
{
  double sum = 0;
  for (int i = 0; i < 50000; i++)
    sum += grid[i].heat;
  return sum;
}

void settle(void)
{
  while (total() > 0) {
  }
}

double pairs(const int *picks)
{
  double *x = calloc(100000000, sizeof *x);
  double *y = calloc(100000000, sizeof *y);
  double sum = 0;
  for (int i = 0; i < 100000000; i++)
    sum += x[picks[i]] * y[picks[i]];
  free(x);
  free(y);
  return sum;
}
