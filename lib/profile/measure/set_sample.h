/* Looks into the sets of one simulated cache, for co-runs. The age of a set's k-th newest line is
 * the time that the program took to fill k of its ways. */
#ifndef FP_PROFILE_MEASURE_SET_SAMPLE_H
#define FP_PROFILE_MEASURE_SET_SAMPLE_H

#include "profile/file/profile.h"
#include "profile/measure/sets.h"

enum { FP_SAMPLED_WAYS = 64, FP_SET_BITS = 5, FP_SET_BINS = 2048 };

typedef struct {
  const fp_sets *sets;
  unsigned level;    /* among the profile's */
  int64_t countdown; /* of reuses, to the next one taken */
  uint64_t last_look, looked;
  unsigned short random[3];
  int64_t ages[FP_SAMPLED_WAYS + 1][FP_SET_BINS], reuse_times[FP_SAMPLED_WAYS + 1][FP_SET_BINS];
} fp_set_sample;

/* Take a reuse of a line that is not recent, before the cache sees it, and reset the countdown. */
void fp_take_depth(fp_set_sample *sample, const fp_seen_line *state, uint64_t gap);

/* Look at some sets, if it is time to. */
void fp_look_at_sets(fp_set_sample *sample, uint64_t now);

void fp_store_set_sample(const fp_set_sample *sample, fp_profile *profile);

#endif
