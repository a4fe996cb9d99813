/* Blocking: cutting one or two outer loops of an imperfect nest into blocks, so that what runs
 * within a block can be distributed and reordered where the whole could not.
 *
 * Two things free it. A scalar or scratch array that each iteration sets before it reads it is
 * expanded, to one for each iteration of a block. And inner loops are split at the block's edge
 * (block_parts.h). */
#ifndef FP_OPTIMIZE_LOOPS_BLOCK_H
#define FP_OPTIMIZE_LOOPS_BLOCK_H

#include "optimize/loops/blocking.h"

/* Return a legal blocking that may free something, or NULL. "nest" owns it.
 * Its blocks have "size" iterations, or fewer if the buffers need that. Sets an isl budget. */
fp_blocking *fp_try_blocking(fp_planned_nest *nest, fp_group statements, unsigned first,
                             unsigned count, int64_t size);
void fp_free_blockings(fp_planned_nest *nest);
/* Put "sizes" into the shapes of one block. */
void fp_blocking_resize(const fp_blocking *blocking, const double *sizes);
/* Return a set that holds a stand-in's instances, and just those of its register tiles whole that
 * the instances do. It is simpler where the cuts fall between those tiles. */
__isl_give isl_set *fp_stand_in_outline(const fp_blocking *blocking, const fp_statement *stand_in);

#endif
