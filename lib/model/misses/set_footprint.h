/* How a region fills a cache's sets: the distribution, over windows and sets, of which the
 * footprint is the mean. */
#ifndef FP_MODEL_MISSES_SET_FOOTPRINT_H
#define FP_MODEL_MISSES_SET_FOOTPRINT_H

#include "model/misses/memory.h"
#include "model/misses/set_conflicts.h"

/* For a region of so many "accesses", within about "work". A window that passes the region's end
 * goes on at its start, with new data. */
fp_set_footprint fp_find_set_footprint(fp_memory *memory, const fp_cache *cache, double accesses,
                                       int64_t work, fp_arena *arena);

#endif
