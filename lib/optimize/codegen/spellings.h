/* A compiler keeps an element in a register only if it can tell it from all that the loop writes,
 * and it cannot tell rows of an unknown length apart, nor the parts of one array. */
#ifndef FP_OPTIMIZE_CODEGEN_SPELLINGS_H
#define FP_OPTIMIZE_CODEGEN_SPELLINGS_H

#include "optimize/loops/plan.h"

/* Whether "band" is the innermost loop around a register tile, and each element that a run of it
 * writes has one spelling: only that write and one read in its statement touch it, with the same
 * subscripts and the same values of the iterators in them. */
bool fp_is_unaliased_tile(const fp_region *region, const fp_plan *plan,
                          __isl_keep isl_schedule_node *band);

bool fp_has_register_tile(__isl_keep isl_schedule *schedule);

#endif
