// Clang cannot vectorise a loop that sets a variable in one iteration, and warns if it is marked.
// RUN: footprint optimize %s --machine zen3 -o %t.c
// RUN: FileCheck %s --implicit-check-not='{{^ +FP_VECTOR_LOOP}}' < %t.c
// RUN: clang -O2 -Werror=pass-failed -c %t.c -o %t.o
// clang-format off
#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
double from[512][512], to[512][512];

// CHECK: {{^}}double probe(
// CHECK: {{Rewritten by}}
double probe(int n)
{
  double seen = 0;
  NEST { to[i][j] = from[i][j]; if (i == 9 && j == 5) seen = from[i][j]; }
  return seen;
}

// CHECK: {{^}}double probe_element(
// CHECK: {{Rewritten by}}
double probe_element(int n)
{
  double seen[1] = {0};
  NEST { to[i][j] = from[i][j]; if (i == 9 && j == 5) seen[0] = from[i][j]; }
  return seen[0];
}

// CHECK: {{^}}void triangle(
// CHECK: {{^ +FP_VECTOR_LOOP}}
void triangle(int n)
{
  NEST { to[i][j] = from[i][j]; if (j > i) to[i][j] += 1; }
}
