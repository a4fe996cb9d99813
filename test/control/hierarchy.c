// The benchmark's simulator, on a trace whose counts follow from the definitions.
// RUN: clang -I "%root/utils/bench/drivers" "%s" "%root/utils/bench/drivers/hierarchy.c" -o "%t"
// RUN: "%t" | FileCheck "%s"
#include "hierarchy.h"

#include <stdio.h>

// One core keeps hitting a line while the other fills the shared cache's 16 lines three times.
// CHECK: inclusive 0: 1 1 0
// CHECK: inclusive 1: 4 4 3
int main(void)
{
  for (int is_inclusive = 0; is_inclusive < 2; is_inclusive++) {
    hierarchy h;
    if (!hierarchy_init(&h, 8 * LINE_BYTES, 16 * LINE_BYTES, is_inclusive))
      return 1;
    for (int step = 0; step < 3 * 16 + 1; step++) {
      hierarchy_access(&h, 0, 1);
      hierarchy_access(&h, 1, 100 + step);
    }
    printf("inclusive %d: %d %d %d\n", is_inclusive, (int)h.cores[0].private_misses,
           (int)h.cores[0].shared_misses, (int)h.cores[0].victims);
    hierarchy_clear(&h);
  }
}
