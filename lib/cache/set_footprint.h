/* How a region fills a cache's sets: the distribution, over windows and sets, of which the
 * footprint is the mean. */
#ifndef FP_CACHE_SET_FOOTPRINT_H
#define FP_CACHE_SET_FOOTPRINT_H

#include "cache/memory.h"
#include "cache/set_conflicts.h"

/* For a region of so many "accesses", within about "work". A window that passes the region's end
 * goes on at its start, with new data. */
fp_set_footprint fp_find_set_footprint(fp_memory *memory, const fp_cache *cache, double accesses,
                                       int64_t work, fp_arena *arena);

#endif
