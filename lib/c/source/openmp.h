/* What OpenMP directives and the compiler's flags say about how a loop runs, for predicting time.
 */
#ifndef FP_C_SOURCE_OPENMP_H
#define FP_C_SOURCE_OPENMP_H

#include "c/source/tokens.h"

/* Set "threading" on the loops of "node" that have a directive. */
void fp_read_threading(const fp_listing *listing, fp_syntax *node);

/* Whether the flags let the compiler reorder floating-point sums. */
bool fp_flags_reorder_sums(const char *const *flags, int count);

#endif
