#include "profile/measure/set_sample.h"

#include "profile/file/histogram.h"

#include <stdlib.h>

enum { REUSE_STRIDE = 64, SETS_A_LOOK = 32, LOOKS_A_DOUBLING = 256 };

/* The lines of the set that were used at "time" or later. */
static size_t lines_since(const fp_sets *sets, fp_seen_line *const *set, uint64_t time)
{
  size_t lines = 0;
  for (size_t way = 0; way < sets->ways; way++)
    lines += set[way]->last >= time;
  return lines;
}

void fp_take_depth(fp_set_sample *sample, const fp_seen_line *state, uint64_t gap)
{
  size_t newer = lines_since(sample->sets, fp_set_of(sample->sets, state->line), state->last + 1);
  sample->reuse_times[newer][fp_bin_of(gap, FP_SET_BITS)] += REUSE_STRIDE;
  sample->countdown = nrand48(sample->random) % ((2 * REUSE_STRIDE) - 1);
}

/* Looks grow rarer, and each stands for the time since the one before. */
void fp_look_at_sets(fp_set_sample *sample, uint64_t now)
{
  const fp_sets *sets = sample->sets;
  int64_t weight = (int64_t)(now - sample->last_look);
  if (weight <= (int64_t)(now / LOOKS_A_DOUBLING))
    return;
  sample->last_look = now;
  for (int i = 0; i < SETS_A_LOOK; i++) {
    fp_seen_line **set = fp_set_of(sets, nrand48(sample->random));
    sample->looked += weight;
    for (size_t way = 0; way < sets->ways; way++)
      if (set[way]->last)
        sample->ages[lines_since(sets, set, set[way]->last + 1)]
                    [fp_bin_of(now + 1 - set[way]->last, FP_SET_BITS)] += weight;
  }
}

void fp_store_set_sample(const fp_set_sample *sample, fp_profile *profile)
{
  fp_arena *arena = &profile->arena;
  profile->depth_level = sample->level;
  profile->depth_looks = (int64_t)sample->looked;
  for (size_t depth = 0; depth <= sample->sets->ways; depth++) {
    fp_depth row = {fp_histogram_of(sample->ages[depth], FP_SET_BINS, FP_SET_BITS, arena),
                    fp_histogram_of(sample->reuse_times[depth], FP_SET_BINS, FP_SET_BITS, arena)};
    FP_PUSH(arena, profile->depths, row);
  }
}
