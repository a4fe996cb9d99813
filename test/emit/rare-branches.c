// GCC gives registers to the deepest loops. Hints turn it from the remainders to the full register
// tiles, and keep the original loops from seeming cold.
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -ffp-contract=off
// RUN: grep -v '^//' %t.c | FileCheck %s
// CHECK: use_new_loops = FP_RARELY(use_new_loops, {{[0-9]+}});
// CHECK-NOT: FP_RARELY
// CHECK: a_1 * b_1
// CHECK: if (FP_RARELY({{.*}}_block

// The hints cost no loop its vectors, and need no rounding at compile time.
// RUN: sed 's/^#if __GNUC__ >= 9 .*/#if 0/' %t.c > %t.plain.c
// DEFINE: %{vector_loops} = gcc -O3 -ffp-contract=off -frounding-math -Wextra -Wconversion \
// DEFINE:   -Werror -fopt-info-vec -c -o %t.o
// RUN: %{vector_loops} %t.c 2>&1 | cut -d: -f2 | sort -u > %t.hinted
// RUN: %{vector_loops} %t.plain.c 2>&1 | cut -d: -f2 | sort -u | diff - %t.hinted
// RUN: test -s %t.hinted && gcc -ffp-contract=off -E %t.c | grep __builtin_expect_with_probability

void product(int n, double c[restrict n][n], double a[restrict n][n], double b[restrict n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
