/* The exact reuse distance and reuse time of a pair. */
#ifndef FP_MODEL_REUSE_DISTANCE_H
#define FP_MODEL_REUSE_DISTANCE_H

#include "formula/formula.h"
#include "model/reuse/pairs.h"

/* Both are formulas in the iterators of the pair's second access. The distance is in elements. */
typedef struct {
  fp_formula distance, time;
} fp_exact_reuse;

fp_exact_reuse fp_pair_measure(const fp_region *region, const fp_pair *pair,
                               __isl_keep isl_set *sizes);

#endif
