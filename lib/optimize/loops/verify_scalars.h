/* The last check of expanded scalars. It shows that in the source order they carry the values that
 * the scalars did. The check of the schedule then treats their buffers as any other array. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_SCALARS_H
#define FP_OPTIMIZE_LOOPS_VERIFY_SCALARS_H

#include "optimize/loops/plan.h"

/* { S[i] -> Array[e] } for the instances that run, with an expansion's buffer in its place.
 */
__isl_give isl_map *fp_planned_elements(const fp_plan *plan, const fp_reference *reference);

/* Whether all of "elements" exist. */
bool fp_stays_in_buffer(const fp_buffer *buffer, __isl_take isl_set *elements);

/* Whether some reference in "part" goes to "buffer". */
bool fp_is_used_in(const fp_region *part, const fp_plan *plan, const fp_buffer *buffer);

/* Whether every read of a scalar or array that "part" expands, and the code after the region, gets
 * its value from the same write as in the source. */
bool fp_expansions_keep_values(const fp_region *region, const fp_region *part, const fp_plan *plan);

#endif
