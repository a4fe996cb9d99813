/* The price of a candidate: its steps spelt out as a tree of loops for the cost model, at the sizes
 * that its shapes have now. */
#ifndef FP_OPTIMIZE_LOOPS_ESTIMATE_H
#define FP_OPTIMIZE_LOOPS_ESTIMATE_H

#include "optimize/loops/step.h"

/* The step runs alone in the source's loops outside "depth". */
fp_estimate fp_estimate_step(const fp_step *step, unsigned depth);
fp_estimate fp_estimate_variant(const fp_band *band, const fp_variant *variant);
/* For choosing tiles: the first cache holds somewhat less. If it expects conflicts, rows of an
 * unknown length are a multiple of a large power of two. */
fp_estimate fp_estimate_warily(const fp_step *step, unsigned depth, bool expects_conflicts);

#endif
