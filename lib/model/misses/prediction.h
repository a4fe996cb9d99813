/* Counts of misses, by cache, array and reference. */
#ifndef FP_MODEL_MISSES_PREDICTION_H
#define FP_MODEL_MISSES_PREDICTION_H

#include "model/misses/locality.h"
#include "support/number.h"

typedef struct {
  fp_wide low, high;
} fp_count_range;

/* misses = compulsory + capacity + conflict. The first two are the misses of a fully associative
 * cache of the same size, so "conflict" is negative where sets help. */
typedef struct {
  fp_wide accesses; /* always exact */
  fp_wide misses, compulsory, capacity, conflict, write_backs;
  bool is_exact, is_compulsory_exact;
  fp_wide miss_error, write_back_error; /* about three standard deviations */
  /* The errors on each side, cut to what is possible. */
  bool has_ranges;
  fp_count_range miss_range, write_back_range;
  /* Only in a profile. Invalidations are further kinds of miss. Exact misses may still have a
   * write_back_error, or a doubt of "split_error" about their kinds. */
  fp_wide truly_shared, falsely_shared, split_error;
} fp_counts;

/* More elements in each row of an array whose rows crowd into few sets. */
typedef struct {
  unsigned array;          /* its index */
  int64_t stride;          /* in bytes, of the subscript that crowds */
  int64_t sets_reached;    /* by that stride */
  int64_t row, padded_row; /* the last extent, in elements */
} fp_padding;

typedef struct {
  fp_counts total;
  fp_counts *references, *arrays; /* in the region's order */
  FP_LIST(fp_padding) paddings;
  fp_wide padded_misses, padded_error; /* with all of those */
} fp_cache_prediction;

typedef struct {
  fp_wide accesses, flops;
  fp_cache_prediction caches[FP_MAX_CACHES]; /* by the machine's levels */
  fp_locality locality;                      /* in the first level's lines */
} fp_prediction;

#endif
