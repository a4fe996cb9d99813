/* The planner: from a region to its plan. */
#ifndef FP_OPTIMIZE_LOOPS_PLANNER_H
#define FP_OPTIMIZE_LOOPS_PLANNER_H

#include "optimize/loops/plan.h"

/* Return NULL only when out of memory. Sets isl budgets, so call it outside any. */
fp_plan *fp_plan_region(const fp_region *region, const fp_machine *machine,
                        const fp_options *options, const fp_back_end *back_end);

#endif
