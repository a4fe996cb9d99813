/* Finding the sequences of sweeps in a region, at the top and within the loops that stay. */
#ifndef FP_OPTIMIZE_LOOPS_SEQUENCE_H
#define FP_OPTIMIZE_LOOPS_SEQUENCE_H

#include "optimize/loops/attempt.h"

/* Give a schedule to each of the searched attempts that fusion improves. Sets isl budgets. */
void fp_fuse_sequences(fp_attempt *attempts, size_t count, const fp_options *options,
                       fp_plan *plan);

#endif
