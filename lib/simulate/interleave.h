/* Programs that take turns at one LRU cache, access by access. */
#ifndef FP_SIMULATE_INTERLEAVE_H
#define FP_SIMULATE_INTERLEAVE_H

#include "machine/machine.h"
#include "region/region.h"

/* A program's accesses. Start it zeroed. */
typedef struct {
  FP_LIST(uint32_t) lines;
  uint32_t end; /* beyond every line */
} fp_recording;

/* Append the accesses of a region without parameters, as to data of its own. */
bool fp_record_region(fp_recording *recording, const fp_region *region, const fp_cache *cache,
                      int64_t align, fp_arena *arena, fp_error *error);

typedef struct {
  const fp_recording *recording;
  double rate;
  double miss_ratio; /* over its whole runs */
  double share;      /* of the lines in the cache, on average */
} fp_runner;

/* Run until the cache has been filled a few times and every program has ended. One that ends starts
 * again, on new data at another place. There are at most 255, and none is empty. */
bool fp_simulate_corun(fp_runner *runners, size_t count, const fp_cache *cache, fp_error *error);

#endif
