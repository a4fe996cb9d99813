/* The last check of an expanded array, in the source order, like that of scalars. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_ARRAYS_H
#define FP_OPTIMIZE_LOOPS_VERIFY_ARRAYS_H

#include "optimize/loops/plan.h"

#include <isl/union_map.h>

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
