/* The last check of a schedule. It shares nothing with the search: it finds the dependences again,
 * as relations, and follows them down the finished tree. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_H
#define FP_OPTIMIZE_LOOPS_VERIFY_H

#include "optimize/loops/plan.h"

/* Whether "schedule" runs every instance in "part" once, in an order that respects their
 * dependences; its vector loops carry none; and its copies and expansions deliver what the
 * source would read. */
bool fp_schedule_is_legal(const fp_region *region, const fp_region *part, const fp_plan *plan,
                          __isl_keep isl_schedule *schedule);
/* The same, but it sets plan->reorders_reductions if that is needed. */
bool fp_prove_schedule(const fp_region *region, const fp_region *part, fp_plan *plan,
                       __isl_keep isl_schedule *schedule);

#endif
