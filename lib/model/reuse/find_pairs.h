/* Finding a region's reuse pairs. */
#ifndef FP_MODEL_REUSE_FIND_PAIRS_H
#define FP_MODEL_REUSE_FIND_PAIRS_H

#include "model/reuse/pairs.h"

/* Find every pair of a region without symbolic steps. If they are too many and "may_be_partial",
 * find a part. False if that is too much work. */
bool fp_find_pairs(const fp_region *region, fp_pairs *pairs, bool may_be_partial);

#endif
