/* Advice against strides that reach few of a cache's sets. */
#ifndef FP_MODEL_MISSES_PADDING_H
#define FP_MODEL_MISSES_PADDING_H

#include "model/misses/misses.h"

/* Over a long walk. A stride that is not whole lines drifts through more sets. */
int64_t fp_sets_reached(const fp_cache *cache, int64_t stride);

/* Add to the result for the query's cache "c" the paddings that the model finds to cure its
 * conflicts. */
bool fp_advise_padding(const fp_miss_query *query, unsigned c, int64_t align, fp_arena *arena);

#endif
