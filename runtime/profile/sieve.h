/* What sampled mode keeps of a run. Short distances need every line but only some of the time, so
 * they come from bursts. Long ones need all the time but only some lines: one from each aligned
 * group, which is nearly exact for contiguous data. Conflicts in large caches need whole sets.
 * The program looks each address up in a table, and sends only those that may be needed. */
#ifndef FP_RUNTIME_PROFILE_SIEVE_H
#define FP_RUNTIME_PROFILE_SIEVE_H

#include "runtime/profile/records.h"

#include <stdbool.h>

enum {
  FP_RATE_BITS = 6,
  FP_RATE = 1 << FP_RATE_BITS,
  FP_BURST = 1 << 15,    /* accesses measured, after as many that warm the caches */
  FP_CENSUS_STEP = 2048, /* accesses between two ticks, on average */
  FP_BETWEEN_BURSTS = -1,
  FP_WANTED_BYTES = 1 << 16
};

/* 32 bits that look random. */
static inline uint64_t fp_scrambled(uint64_t value)
{
  value *= UINT64_C(0x9e3779b97f4a7c15);
  return ((value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}

/* How many accesses the one at "position" stands for in the bursts: 0 while they warm up, and
 * FP_BETWEEN_BURSTS outside them. An uneven run's periods are shorter by "halvings". */
int32_t footprint_rt_burst_weight(uint64_t position, uint32_t halvings);

#endif
