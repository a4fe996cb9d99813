/* Decisions as sentences. */
#ifndef FP_OPTIMIZE_LOOPS_EXPLAIN_H
#define FP_OPTIMIZE_LOOPS_EXPLAIN_H

#include "optimize/loops/arrange.h"
#include "support/text.h"

/* Add clauses, each ending in "; ", for what "step" itself changes. Call it under a budget. */
void fp_explain_step(fp_text *text, const fp_step *step);

/* Add how much faster "root" is predicted to be, and at which sizes if those were not given. */
void fp_explain_gain(fp_text *text, const fp_step *source, const fp_step *root);
/* Add a clause, starting with "; ", unless "guard" always holds. Call it under a budget. */
void fp_explain_guard(fp_text *text, const fp_region *region, __isl_keep isl_set *guard);

/* Say why the best arrangement was not good enough. */
void fp_explain_no_gain(fp_text *text, const fp_arrangement *arrangement);

#endif
