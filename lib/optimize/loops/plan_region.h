/* A plan as a region, so that the model of misses treats the new loops as it does the old. */
#ifndef FP_OPTIMIZE_LOOPS_PLAN_REGION_H
#define FP_OPTIMIZE_LOOPS_PLAN_REGION_H

#include "optimize/loops/plan.h"
#include "support/error.h"

/* Return the plan's schedule at the region's known sizes, with a loop for each member of a band and
 * a statement for each statement at a leaf. The caller frees it. */
fp_region *fp_plan_as_region(const fp_region *region, const fp_plan *plan, fp_error *error);

#endif
