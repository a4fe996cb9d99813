/* Two cores, each with a private cache, and one shared cache. All are set-associative with LRU.
 * It shares no code with Footprint's model or simulator. */
#ifndef HIERARCHY_H
#define HIERARCHY_H

#include <stdbool.h>
#include <stdint.h>

enum { CORES = 2, LINE_BYTES = 64 };

typedef struct {
  uint64_t sets, ways;
  uint64_t *lines; /* each set from its newest line to its oldest; 0 is an empty way */
} cache;

typedef struct {
  uint64_t accesses, private_misses, shared_misses;
  uint64_t victims; /* lines that the shared cache's evictions took from the private one */
} counts;

typedef struct {
  cache private[CORES], shared;
  bool is_inclusive;
  counts cores[CORES];
} hierarchy;

/* False if a size is not a positive multiple of its ways, or memory is short. */
bool hierarchy_init(hierarchy *self, uint64_t private_bytes, uint64_t shared_bytes,
                    bool is_inclusive);
void hierarchy_clear(hierarchy *self);

/* "line" is not 0. A hit in a private cache does not refresh the line in the shared one. */
void hierarchy_access(hierarchy *self, int core, uint64_t line);

#endif
