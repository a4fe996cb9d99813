/* A sample of the reuses in each octave of distance, with the objects that lie in their windows. */
#ifndef FP_PROFILE_MEASURE_WINDOWS_H
#define FP_PROFILE_MEASURE_WINDOWS_H

#include "profile/file/profile.h"
#include "profile/measure/stack.h"

enum { FP_OCTAVES = 32, FP_MOST_OBJECTS = UINT16_MAX + 1 };

/* One reuse is taken, at random, from each "stride" of them. The stride doubles to keep them few.
 */
typedef struct {
  int64_t countdown; /* to the next one taken */
  int64_t next_due, stride, strides_end;
  FP_LIST(fp_reuse_window) taken;
} fp_window_stratum;

/* Start it zeroed but for the arena. */
typedef struct {
  fp_arena *arena;
  fp_window_stratum strata[FP_OCTAVES];
  unsigned short random[3];
  uint32_t *counts; /* by object; all zero between calls */
} fp_window_sample;

/* The lines in a window: those in the stack after slot "old", and the recent ones. */
typedef struct {
  const fp_stack *stack;
  uint32_t old;
  const uint16_t *recent_objects;
  unsigned recent_count;
} fp_window_contents;

/* Count a reuse "weight" times. If that makes one due, it must be taken. */
static inline bool fp_is_window_due(fp_window_sample *sample, uint32_t distance, int64_t weight)
{
  return (sample->strata[31 - __builtin_clz(distance - 1)].countdown -= weight) < 0;
}

/* Take none with distances above a power of two. */
static inline void fp_limit_windows(fp_window_sample *sample, uint32_t longest)
{
  for (unsigned octave = __builtin_ctz(longest); octave < FP_OCTAVES; octave++)
    sample->strata[octave].countdown = INT64_MAX;
}

void fp_take_window(fp_window_sample *sample, fp_window_contents contents, uint32_t distance,
                    unsigned object);

/* Add those with distances from "shortest" to "longest" to the profile, once multiplied by "scale".
 */
void fp_store_windows(const fp_window_sample *sample, int64_t scale, int64_t shortest,
                      int64_t longest, fp_profile *profile);

#endif
