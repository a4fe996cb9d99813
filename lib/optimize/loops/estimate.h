/* The price of a candidate: its steps spelt out as a tree of loops for the cost model, at the sizes
 * that its shapes have now. */
#ifndef FP_OPTIMIZE_LOOPS_ESTIMATE_H
#define FP_OPTIMIZE_LOOPS_ESTIMATE_H

#include "optimize/loops/step.h"

/* The step runs alone in the source's loops outside "depth". */
fp_estimate fp_estimate_step(const fp_step *step, unsigned depth);
fp_estimate fp_estimate_variant(const fp_band *band, const fp_variant *variant);
/* The whole nest, if rows of an unknown length take a multiple of that many bytes; 0 for any. */
fp_estimate fp_estimate_at_multiples(const fp_step *step, double row_multiple);
/* For choosing tiles: the first cache holds somewhat less. */
fp_estimate fp_estimate_warily(const fp_step *step, unsigned depth);
/* Return the factor on those cycles for a chance of set conflicts among rows of an unknown length,
 * which the sizes planned for do not show. */
double fp_conflict_risk(const fp_step *step, unsigned depth, double wary_cycles);

#endif
