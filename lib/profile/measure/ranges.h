/* Reuse distances within a relative error, after Ding and Zhong. Lines are counted by ranges of
 * their last access's time, and a range may hold as many lines as the error allows at its distance.
 * That leaves O(log M) ranges, so a tree over them takes O(log log M) an access. */
#ifndef FP_PROFILE_MEASURE_RANGES_H
#define FP_PROFILE_MEASURE_RANGES_H

#include "support/arena.h"

#include <stdint.h>

/* Start it zeroed but for the error, and end by clearing the arena. */
typedef struct {
  double error;
  uint64_t *ends; /* the last time of each range, ascending */
  uint32_t *sizes;
  uint32_t *later;   /* the lines in the ranges after this one, when they were last merged */
  uint32_t *removed; /* a Fenwick tree of the lines that have left since, newest range first */
  uint32_t count, merged, capacity;
  fp_arena arena;
} fp_ranges;

/* Make room for "needed" more accesses. */
bool fp_ranges_reserve(fp_ranges *ranges, uint32_t needed);

/* Remove the line that was last accessed at "time". Return a distance that is at most the true one
 * and at least 1 - error of it. */
uint32_t fp_ranges_take(fp_ranges *ranges, uint64_t time);

void fp_ranges_push(fp_ranges *ranges, uint64_t time);

#endif
