/* The sizes at which a new order pays. */
#ifndef FP_OPTIMIZE_LOOPS_GUARD_H
#define FP_OPTIMIZE_LOOPS_GUARD_H

#include "optimize/loops/step.h"

/* Return the parameters at which "root" is predicted to be faster than "source". They include the
 * sizes planned for. Both run the statements of "nests". Call it under a budget. */
__isl_give isl_set *fp_solve_guard(fp_planned_nest *const *nests, size_t count,
                                   const fp_step *source, const fp_step *root);

#endif
