/* From a chosen loop tree to an isl schedule tree. */
#ifndef FP_OPTIMIZE_LOOPS_SCHEDULE_H
#define FP_OPTIMIZE_LOOPS_SCHEDULE_H

#include "optimize/loops/arrange.h"

/* Return the schedule of "step", and add the buffers, copies and redirections it needs to "plan".
 */
__isl_give isl_schedule *fp_step_schedule(const fp_step *step, fp_plan *plan);

#endif
