/* The last check of expanded scalars. It shows that in the source order they carry the values that
 * the scalars did. The check of the schedule then treats their buffers as any other array. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_SCALARS_H
#define FP_OPTIMIZE_LOOPS_VERIFY_SCALARS_H

#include "optimize/loops/plan.h"

/* Whether every read of a scalar or array that "part" expands, and the code after the region, gets
 * its value from the same write as in the source. */
bool fp_expansions_keep_values(const fp_region *region, const fp_region *part, const fp_plan *plan);

#endif
