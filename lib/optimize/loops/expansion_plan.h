/* What a blocking's expansions add to a plan. */
#ifndef FP_OPTIMIZE_LOOPS_EXPANSION_PLAN_H
#define FP_OPTIMIZE_LOOPS_EXPANSION_PLAN_H

#include "optimize/loops/blocking.h"

/* Add their buffers, redirections, copies back and final values. */
void fp_plan_expansions(const fp_blocking *blocking, fp_plan *plan);

#endif
