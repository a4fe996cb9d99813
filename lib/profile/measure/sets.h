/* A set-associative LRU cache that a hit does not touch. A line knows whether it has been evicted,
 * and a miss looks among the set's lines for the one with the earliest last access. */
#ifndef FP_PROFILE_MEASURE_SETS_H
#define FP_PROFILE_MEASURE_SETS_H

#include "machine/machine.h"
#include "profile/measure/lines.h"

typedef struct {
  fp_seen_line **lines;
  uint64_t count, mask; /* "mask" is 0 unless "count" is a power of two */
  size_t ways;
} fp_sets;

static inline bool fp_sets_start(fp_sets *sets, const fp_cache *cache, fp_arena *arena)
{
  fp_seen_line *none = FP_NEW(arena, fp_seen_line);
  sets->count = fp_cache_sets(cache);
  sets->mask = sets->count & (sets->count - 1) ? 0 : sets->count - 1;
  sets->ways = cache->ways;
  sets->lines = fp_aligned_alloc(arena, fp_cache_lines(cache) * sizeof(fp_seen_line *));
  for (int64_t i = 0; sets->lines && i < fp_cache_lines(cache); i++)
    sets->lines[i] = none;
  return none && sets->lines;
}

static inline fp_seen_line **fp_set_of(const fp_sets *sets, uint64_t line)
{
  return &sets->lines[(sets->mask ? line & sets->mask : line % sets->count) * sets->ways];
}

static inline uint64_t fp_age_and_way(fp_seen_line *const *set, size_t way)
{
  return (set[way]->last * FP_MAX_WAYS) + way;
}

static inline uint64_t fp_least(uint64_t a, uint64_t b)
{
  return a < b ? a : b;
}

/* Bring in a line that is not there. "level" is the cache's bit in "lost". */
static inline void fp_sets_load(const fp_sets *sets, unsigned level, fp_seen_line *state)
{
  fp_seen_line **set = fp_set_of(sets, state->line);
  uint64_t oldest = UINT64_MAX;
  size_t way = 0;
  for (; way + 4 <= sets->ways; way += 4)
    oldest = fp_least(
        oldest, fp_least(fp_least(fp_age_and_way(set, way), fp_age_and_way(set, way + 1)),
                         fp_least(fp_age_and_way(set, way + 2), fp_age_and_way(set, way + 3))));
  for (; way < sets->ways; way++)
    oldest = fp_least(oldest, fp_age_and_way(set, way));
  set[oldest % FP_MAX_WAYS]->lost |= 1U << level;
  set[oldest % FP_MAX_WAYS] = state;
}

#endif
