/* A bound on the lines that a window puts in any one set. */
#ifndef FP_MODEL_MISSES_OCCUPANCY_H
#define FP_MODEL_MISSES_OCCUPANCY_H

#include "machine/machine.h"
#include "model/misses/scan.h"

/* Can the outline of a window within "loop" hold more lines of one set than the cache has ways, if
 * its arrays move against each other? */
bool fp_may_overflow(const fp_memory *memory, const fp_nest_loop *loop, const fp_outline *outline,
                     const fp_cache *cache);

#endif
