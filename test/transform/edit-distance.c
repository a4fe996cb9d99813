// A table of integers gets a wavefront, though its helper is a call and its rows are carried in PHIs.
// DEFINE: %{flags} = -O3 -Wall -Werror -Wno-incompatible-pointer-types -Wno-comment
// DEFINE: %{link} = %t.driver.o -o %t.new && %t.new | diff %t.expected -
// RUN: clang -O1 -c %S/Inputs/spellings-driver.c -o %t.driver.o
// RUN: clang %{flags} %s %t.driver.o -o %t.old && %t.old > %t.expected
// RUN: clang %{flags} -g -fplugin=%plugin -Rpass=footprint -fno-caret-diagnostics \
// RUN:   -fplugin-arg-footprint-machine=zen3 %s 2> %t.remarks %{link}
// RUN: FileCheck %s < %t.remarks
// RUN: footprint optimize --machine zen3 %s -o %t.c -- %{flags} 2>&1 | FileCheck %s
// RUN: clang %{flags} %t.c %{link}
// clang-format off
enum { LONGEST = 600 };
int cost[LONGEST][LONGEST];
char first[LONGEST], second[LONGEST];

static int least(int x, int y) { return x < y ? x : y; }

__attribute__((noinline)) void fill(int n, int m)
{
  // CHECK: [[@LINE+1]]:3: {{remark|rewritten}}: {{.*}}skewed j by 1*i
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      cost[i][j] = least(least(cost[i - 1][j] + 1, cost[i][j - 1] + 1),
                         cost[i - 1][j - 1] + (first[i] != second[j]));
}

static void distances(int n, double a[n][n], double b[n][n])
{
  for (int i = 0; i < 2 * n; i++) {
    cost[i][0] = cost[0][i] = i;
    first[i] = (char)((int)(4 * a[i / 2][i % n]) % 4);
    second[i] = (char)((int)(4 * b[i / 2][i % n]) % 4);
  }
  fill(n, 2 * n);
  for (int i = 0; i < n * n; i++)
    a[i / n][i % n] = cost[i / n][n + i % n];
}

void (*const kernels[])(int, double *, double *) = {distances, 0};
