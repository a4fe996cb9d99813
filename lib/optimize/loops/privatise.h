/* The scratch arrays that a blocking expands: each iteration of its loop fills what it reads.
 *
 * The nest then uses a buffer alone, and ends by copying back the last value of each element. A
 * buffer has constant extents, so the plan gets a condition where sizes could outgrow them. */
#ifndef FP_OPTIMIZE_LOOPS_PRIVATISE_H
#define FP_OPTIMIZE_LOOPS_PRIVATISE_H

#include "optimize/loops/blocking.h"

/* Add to the expansions those that would fit the smallest block. */
void fp_find_private_arrays(fp_blocking *blocking);

/* Once the size of the blocks is known, give what room is left to rows of unknown length. */
void fp_lengthen_private_arrays(fp_blocking *blocking);

/* Add the copy and the condition for "buffer", whose redirections are in "plan". */
void fp_plan_copy_back(const fp_blocking *blocking, const fp_buffer *buffer, fp_plan *plan);

/* Return the loops of that copy, which go after its nest. */
__isl_give isl_schedule *fp_copy_back_order(const fp_copy *copy);

#endif
