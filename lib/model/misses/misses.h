/* The counts of the caches that have one line size, for one layout. */
#ifndef FP_MODEL_MISSES_MISSES_H
#define FP_MODEL_MISSES_MISSES_H

#include "model/misses/prediction.h"
#include "model/misses/scan.h"

typedef struct {
  const fp_compiled_nest *nest;
  const fp_placement *places;
  const fp_wide *accesses; /* by reference */
  const fp_cache *caches[FP_MAX_CACHES];
  fp_cache_prediction *results[FP_MAX_CACHES];
  unsigned count;
  int64_t work;
  fp_locality *locality; /* filled in unless NULL */
  fp_error *error;       /* gets the cause of a failure, other than memory */
} fp_miss_query;

/* Compile the nest, and count the prediction's accesses and flops, and "accesses" by reference. */
bool fp_prepare_prediction(const fp_region *region, bool is_trimmed, fp_compiled_nest *nest,
                           fp_prediction *prediction, fp_wide *accesses, fp_arena *arena,
                           fp_error *error);

/* The lines of "arrays" that the whole region touches. */
fp_scan_result fp_count_lines(fp_memory *memory, fp_family arrays, bool writes_only);

/* Return false if even the least sample is too much work, or when out of memory. */
bool fp_find_misses(const fp_miss_query *query, fp_arena *arena);

#endif
