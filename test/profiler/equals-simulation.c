// Exact mode counts what simulation does, whatever the optimiser makes of the code.
// DEFINE: %{caches} = --cache A=128:full --cache B=1K:full --cache C=6464:full --cache D=32K:full
// DEFINE: %{field} = python3 %S/Inputs/field.py
// RUN: footprint simulate %s --function kernel %{caches} --format json \
// RUN:   | %{field} "[[c[k] for k in ('accesses', 'misses', 'compulsory', 'write_backs')] for c in r['regions'][0]['caches']]" > %t.expected
// RUN: FileCheck %s < %t.expected
// RUN: for level in -O0 -O3; do \
// RUN:   footprint cc --function kernel $level %s -o %t && footprint profile %{caches} -o %t.profile -- %t && \
// RUN:   footprint report %t.profile --format json \
// RUN:   | %{field} "[[c[k] for k in ('accesses', 'misses', 'compulsory', 'write_backs')] for c in r['caches']]" \
// RUN:   | diff %t.expected - || exit 1; done
// CHECK: {{\[\[[0-9]{6}, }}

// Caches that the run did not simulate are exact too.
// RUN: footprint profile --cache L1=4K:2 -o %t.profile -- %t
// RUN: footprint simulate %s --function kernel %{caches} --format json \
// RUN:   | %{field} "[(c['misses'], c['exact']) for c in r['regions'][0]['caches']]" > %t.expected
// RUN: footprint report %t.profile %{caches} --format json \
// RUN:   | %{field} "[(c['misses'], c['exact']) for c in r['caches']]" | diff %t.expected -

// The lines of the last statement hold 2 * N * N accesses.
// RUN: footprint cc --lines=equals-simulation.c:44-45 -O1 %s -o %t && footprint profile -o %t.profile -- %t
// RUN: footprint report %t.profile --format json | %{field} "r['accesses']" | grep -x 2738
// RUN: footprint cc --lines other.c:44-45 %s -o %t && footprint profile -o %t.profile -- %t 2>&1 | grep 'no access was recorded'
// RUN: not footprint cc --lines 9-3 %s 2>&1 | grep 'expected .FILE:.FIRST-LAST'

#define N 37
_Alignas(64) double A[N][N], B[N][N], C[N][N];
_Alignas(64) float x[N];
double scale = 1.5;

void kernel(void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      double sum = 0;
      for (int k = 0; k <= i; k++)
        sum += A[i][k] * B[k][j] * scale;
      for (int k = 0; k < N; k++)
        C[i][k] += x[k] * A[j][k];
      C[i][j] = sum + x[0];
    }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      B[j][i] = C[i][j];
}

int main(void)
{
  kernel();
  return 0;
}
