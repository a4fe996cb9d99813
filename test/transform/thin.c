// A product by a few columns runs a second version, with several sums side by side.
// DEFINE: %{cc} = clang -O2 -ffp-contract=off -Werror -fsanitize-coverage=func,trace-loads -c
// RUN: clang -O1 -c %S/Inputs/thin-driver.c -o %t.driver.o
// RUN: %{cc} %s -o %t.old.o && clang %t.old.o %t.driver.o -o %t.old
// RUN: %{cc} %s -o %t.plugin.o -g -fplugin=%plugin -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 | \
// RUN:   FileCheck %s --check-prefix=REMARK
// RUN: clang %t.plugin.o %t.driver.o -o %t.plugin
// RUN: footprint optimize %s --machine zen3 -o %t.source.c 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{cc} %t.source.c -o %t.source.o && clang %t.source.o %t.driver.o -o %t.source
// RUN: %t.old > %t.old.txt
// RUN: %t.plugin | diff %t.old.txt -
// RUN: %t.source | diff %t.old.txt -

// RUN: %t.old rows | FileCheck %s --check-prefix=OLD
// RUN: %t.plugin rows | FileCheck %s --check-prefix=NEW
// RUN: %t.source rows | FileCheck %s --check-prefix=NEW
// OLD: one row at a time
// NEW: rows side by side

void apply(int count, int width, int depth, float out[restrict count][37],
           float in[restrict count][depth], float weights[restrict depth][width])
{
  // REMARK: j is innermost {{.*}}; where j has under {{[0-9]+}} iterations, unrolled and jammed i by {{[0-9]}} and k is innermost
  for (int i = 0; i < count; i++)
    for (int j = 0; j < width; j++)
      for (int k = 0; k < depth; k++)
        out[i][j] += in[i][k] * weights[k][j];
}

// With one size, the data cannot be thin.
void square(int n, float out[restrict n][n], float in[restrict n][n])
{
  // REMARK: j is innermost
  // REMARK-NOT: has under
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        out[i][j] += in[i][k] * in[k][j];
}
