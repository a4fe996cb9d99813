/* How a region fills a cache's sets: the distribution, over windows and sets, of which the
 * footprint is the mean. */
#ifndef FP_CACHE_FILLING_H
#define FP_CACHE_FILLING_H

#include "cache/crowding.h"
#include "cache/memory.h"

/* For a region of so many "accesses", within about "work". A window that passes the region's end
 * goes on at its start, with new data. */
fp_filling fp_find_filling(fp_memory *memory, const fp_cache *cache, double accesses, int64_t work,
                           fp_arena *arena);

#endif
