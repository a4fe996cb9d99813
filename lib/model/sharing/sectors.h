/* Which arrays to put in the second sector of a cache, and how many ways to give it (after Perarnau
 * and Sato). */
#ifndef FP_MODEL_SHARING_SECTORS_H
#define FP_MODEL_SHARING_SECTORS_H

#include "model/sharing/workload.h"

typedef struct {
  fp_slot_set arrays;                        /* of sector 1 */
  fp_approximation misses[FP_MAX_STEPS + 1]; /* by its ways */
} fp_sector_row;

typedef struct {
  fp_approximation undivided;
  fp_approximation array_misses[FP_SLOTS]; /* in the undivided cache */
  /* Arrays larger than a way that would hit no more in the whole cache than in one way. */
  fp_slot_set streaming;
  size_t searched; /* sets of arrays; a set and its complement count once */
  bool is_exhaustive;
  FP_LIST(fp_sector_row) rows; /* the best of them, the best first */
  unsigned ways;               /* the choice in the first row */
  fp_approximation gain;       /* of that choice */
  bool gains;                  /* by more than the error */
} fp_sector_plan;

/* Fail, with the reason, unless the cache's ways can be divided among "parts". */
bool fp_check_divisible(const fp_cache *cache, size_t parts, fp_error *error);

/* Sector 1 gets at most "most_ways". Running out of memory shows in the arena. */
fp_sector_plan fp_plan_sectors(const fp_workload *workload, unsigned most_ways, size_t most_rows,
                               fp_arena *arena);

#endif
