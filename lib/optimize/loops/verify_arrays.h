/* The last check of an expanded array, in the source order, like that of scalars. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_ARRAYS_H
#define FP_OPTIMIZE_LOOPS_VERIFY_ARRAYS_H

#include "optimize/loops/plan.h"

#include <isl/union_map.h>

/* Return NULL unless the reference goes to an expansion. */
const fp_redirection *fp_expanding_redirection(const fp_plan *plan, const fp_reference *reference);
/* { S[i] -> Array[e] } for the instances that run, with an expansion's buffer in its place.
 */
__isl_give isl_map *fp_planned_elements(const fp_plan *plan, const fp_reference *reference);

/* Whether all of "elements" exist. */
bool fp_stays_in_buffer(const fp_buffer *buffer, __isl_take isl_set *elements);

/* Whether some reference in "part" goes to "buffer". */
bool fp_is_used_in(const fp_region *part, const fp_plan *plan, const fp_buffer *buffer);

/* Whether "part" uses "buffer" alone for its array, and within its extents under the plan's
 * conditions; each read finds the write that it does in the source; and the copy back takes the
 * last write of each element. */
bool fp_private_array_keeps_values(const fp_region *region, const fp_region *part,
                                   const fp_plan *plan, const fp_buffer *buffer);

/* Whether each place holds one element, and each read in "part" finds its write there. "places" is
 * { [S[i] -> Array[e]] -> place }. */
bool fp_places_keep_values(const fp_region *part, const fp_array *array,
                           __isl_keep isl_union_map *places);

#endif
