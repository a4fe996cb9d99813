// What a system header does is put down to the line that called it, and chains count as indirect.
// RUN: for flags in -O0 '-O2 -D_FORTIFY_SOURCE=2' '-O2 -fno-builtin'; do \
// RUN:   footprint c++ $flags %s -o %t && footprint profile -o %t.profile -- %t && \
// RUN:   footprint report %t.profile --format json | python3 %S/Inputs/field.py \
// RUN:   "sorted({(x['line'], r['objects'][x['array_id']]['name'], x['indirect']) for x in r['caches'][0]['references'] if x['accesses'] > 200})" \
// RUN:   | FileCheck %s || exit 1; done

#include <cstdlib>
#include <cstring>
#include <numeric>

enum { N = 4096 };
int value[N], weight[N];

int main(int argc, char **)
{
  int *next = (int *)calloc(N + argc, sizeof(int));
  memset(value, argc, sizeof value - argc);        // CHECK: [([[@LINE]], 'value', False),
  std::iota(next, next + N, 1);                    // CHECK-SAME: ([[@LINE]], 'next', False),
  int sum = 0;
  for (int j = 0; j < N; j = next[j])              // CHECK-SAME: ([[@LINE]], 'next', True),
    sum += weight[j];                              // CHECK-SAME: ([[@LINE]], 'weight', True),
  for (int j = 0, later; j < N; j = later) {
    later = next[j];                               // CHECK-SAME: ([[@LINE]], 'next', True),
    sum += weight[j];                              // CHECK-SAME: ([[@LINE]], 'weight', True),
  }
  for (int j = 0; j < N; j++)
    sum += weight[j];                              // CHECK-SAME: ([[@LINE]], 'weight', False)]
  return sum;
}
