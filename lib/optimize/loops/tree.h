#ifndef FP_OPTIMIZE_LOOPS_TREE_H
#define FP_OPTIMIZE_LOOPS_TREE_H

#include "optimize/loops/plan.h"

/* Return the plan's loops as C-like text, for the caller to free; NULL if it has no schedule or is
 * too complex. Sets an isl budget. */
char *fp_plan_loop_tree(const fp_region *region, const fp_plan *plan);

#endif
