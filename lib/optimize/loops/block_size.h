/* The size of a blocking's blocks, from the cost model. Sizes are powers of two, so that the tiles
 * within a block divide it. */
#ifndef FP_OPTIMIZE_LOOPS_BLOCK_SIZE_H
#define FP_OPTIMIZE_LOOPS_BLOCK_SIZE_H

#include "optimize/loops/step.h"

/* Return the largest size at which the second cache holds what "group" touches, with all its loops
 * from "depth" inwards cut to that. */
int64_t fp_fitting_block_size(fp_planned_nest *nest, fp_group group, unsigned depth);

/* Return the size at which the blocked "step" is clearly the fastest, or else its own. Set "cycles"
 * to what it takes at that size. */
int64_t fp_fastest_block_size(const fp_step *step, struct fp_blocking *blocking, double *cycles);

#endif
