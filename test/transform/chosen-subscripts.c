// Data choose between two subscripts. Both routes model both, and load only the one that is chosen.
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
// RUN: gcc %{flags} -O1 -fsanitize=address,undefined -fno-sanitize=vla-bound -fno-sanitize-recover %t.c %{link}
// clang-format off
#define KERNEL(name) __attribute__((noinline)) void name(int n, double a[n][n], double b[n][n])
#define AT(array, i, j) array[i][j]

KERNEL(upwind)
{
  int donor, behind, far, next;
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}j is innermost
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n - 2; i++) {
      double flow = b[i][j] - 0.5;
      if (flow < 0)
        next = i + 1, donor = next, behind = i + 2, far = donor;
      else {
        behind = i - 1;
        donor = i;
        next = 0;
        far = behind;
      }
      double slope = AT(b, donor, j) - AT(b, behind, j);
      a[i][j] = flow * slope + b[far][j];
    }
}

KERNEL(conditionals)
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}j is innermost
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) {
      int row = b[i][j] < 0.5 ? i - 1 : i + 1;
      int column = b[i][j] < 0.5 ? j + 1 : j;
      a[i][j] += b[row][column];
    }
}

// The element from the column before would not be ready if the loops were interchanged.
KERNEL(in_place)
{
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n - 1; i++) {
      int row = b[i][j] < 0.5 ? i + 1 : i;
      a[i][j] = a[row][j - 1] / 2 + b[i][j];
    }
}

KERNEL(read_later)
{
  int row = 0;
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) {
      row = b[i][j] < 0.5 ? i - 1 : i;
      a[i][j] += b[row][j];
    }
  if (n)
    a[0][0] = row;
}

#define TRACE(statement)
KERNEL(traced)
{
  // SOURCE: [[@LINE+1]]:3: left alone
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) {
      int row;
      if (b[i][j] < 0.5) { TRACE(a[i][j]++) row = i - 1; } else row = i;
      a[i][j] += b[row][j];
    }
}

void (*const kernels[])(int, double *, double *) = {upwind, conditionals, in_place, read_later, traced, 0};
