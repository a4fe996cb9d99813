/* Counts by distance or time, while they are measured and once they are stored. */
#ifndef FP_PROFILE_FILE_HISTOGRAM_H
#define FP_PROFILE_FILE_HISTOGRAM_H

#include "profile/file/profile.h"

/* An octave has 2^bits bins. */
enum { FP_COARSE_BITS = 3, FP_COARSE_BINS = 512 };

/* The bin of a positive value. Values up to 2^(bits + 1) have one each, and every bin ends at a
 * round number, as caches do. */
static inline unsigned fp_bin_of(uint64_t value, unsigned bits)
{
  unsigned shift = 63 - bits - __builtin_clzll((value - 1) | (UINT64_C(1) << bits));
  return (shift << bits) + (unsigned)((value - 1) >> shift);
}

/* The largest value of a bin. */
int64_t fp_bin_end(unsigned bin, unsigned bits);

/* List the bins of "counts" that are not empty. */
fp_histogram fp_histogram_of(const int64_t *counts, unsigned length, unsigned bits,
                             fp_arena *arena);

#endif
