/* A compiler keeps a sum in a register only if it can tell the element from all others that the
 * loop touches, and it cannot tell rows of an unknown length apart. */
#ifndef FP_OPTIMIZE_CODEGEN_SUMS_H
#define FP_OPTIMIZE_CODEGEN_SUMS_H

#include "optimize/loops/plan.h"

/* Whether "band" is the innermost loop around a register tile, and each element that a run of it
 * writes has one spelling: only that write and one read in its statement touch it, with the same
 * subscripts and the same values of the iterators in them. */
bool fp_has_separate_sums(const fp_region *region, const fp_plan *plan,
                          __isl_keep isl_schedule_node *band);

#endif
