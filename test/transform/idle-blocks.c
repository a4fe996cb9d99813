// Blocks in which nothing can change its order are not worth cutting.
// RUN: footprint optimize %s --cache L1=32K:8 --cache L2=1M:16 --cache L3=32M:16 --param n=2500 \
// RUN:   -o %t.c 2>&1 | FileCheck %s
// CHECK: left alone: {{.*}}no legal order is predicted to be clearly faster

#define MAX(a, b) ((a) >= (b) ? (a) : (b))

void best_splits(int n, double best[n][n])
{
  for (int from = n - 1; from >= 0; from--)
    for (int to = from + 1; to < n; to++) {
      best[from][to] = MAX(best[from][to], best[from][to - 1]);
      for (int cut = from + 1; cut < to; cut++)
        best[from][to] = MAX(best[from][to], best[from][cut] + best[cut + 1][to]);
    }
}
