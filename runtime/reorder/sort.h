/* Stable sorting of positions by integer keys. */
#ifndef FP_RUNTIME_REORDER_SORT_H
#define FP_RUNTIME_REORDER_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t key;
  size_t position;
} fp_keyed;

/* "spare" has room for "count" items too. */
void fp_sort_keyed(fp_keyed *items, fp_keyed *spare, size_t count);

#endif
