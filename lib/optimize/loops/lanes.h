/* A vector mark makes compilers skip their dependence analysis, even within one iteration. They
 * merge strided loads into one at the first of them, and strided stores into one at the last. So a
 * load could pass the store that feeds it, or a store pass a later use of its element. */
#ifndef FP_OPTIMIZE_LOOPS_LANES_H
#define FP_OPTIMIZE_LOOPS_LANES_H

#include "optimize/loops/plan.h"

/* Remove the mark of each vector loop in which an iteration writes an element and then uses it
 * again, if either access is strided. Compilers then check that loop for themselves. The plan has
 * its schedule and its guard. Return false if the schedule was lost. */
bool fp_drop_unsafe_marks(const fp_region *region, fp_plan *plan);

#endif
