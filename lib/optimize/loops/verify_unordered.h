/* The last check of instances that touch one place and may still run in any order: the updates of a
 * reduction, and iterations that each have a scalar to themselves. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_UNORDERED_H
#define FP_OPTIMIZE_LOOPS_VERIFY_UNORDERED_H

#include "optimize/loops/plan.h"

#include <isl/union_map.h>

/* Whether no marked loop runs the two of a pair in different iterations. "pairs" is symmetric. */
bool fp_vectors_part_none(__isl_keep isl_schedule_node *root, __isl_take isl_union_map *pairs);

/* Whether no other iteration comes between the uses that one makes of a private scalar. */
bool fp_iterations_stay_whole(const fp_region *part, const fp_plan *plan,
                              __isl_keep isl_schedule_node *root);

/* Whether the reference goes to a private scalar, and not to a buffer in its place. */
bool fp_stays_private(const fp_plan *plan, const fp_reference *reference);

#endif
