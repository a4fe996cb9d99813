// Interleaving sums pays only where their additions are slow.
// DEFINE: %{machine} = "%S/../machine/Inputs/calibrated.json"
// DEFINE: %{plan} = footprint optimize "%s" -o "%t.c" --param n=1000 --machine "%t.json" 2>&1 | FileCheck "%s" --check-prefix
// RUN: sed 's/\("multiply_add": {"latency": .\)4/\11/' %{machine} > "%t.json"
// RUN: %{plan} QUICK
// RUN: sed 's/\("multiply_add": {"latency": .\)4/\112/' %{machine} > "%t.json"
// RUN: %{plan} SLOW
// QUICK: left alone
// SLOW: rewritten: {{.*}}unrolled and jammed
void product(int n, double a[restrict n][n], double *restrict x, double *restrict y)
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i][j] * x[j];
}
