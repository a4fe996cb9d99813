/* Advice against strides that reach few of a cache's sets. */
#ifndef FP_MODEL_MISSES_PADDING_H
#define FP_MODEL_MISSES_PADDING_H

#include "model/misses/misses.h"

/* Does a long walk by so many bytes reach at most a quarter of the sets? */
bool fp_is_conflicting_stride(const fp_cache *cache, int64_t stride);

/* Add to the result for the query's cache "c" the paddings that the model finds to cure its
 * conflicts. */
bool fp_advise_padding(const fp_miss_query *query, unsigned c, int64_t align, fp_arena *arena);

#endif
