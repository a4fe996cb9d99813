/* A set-associative LRU cache that a hit on a recent line does not touch. Each way holds a stamp:
 * the time of its line's last access or, while the line is recent, its state's address. Stamps are
 * the bits of positive doubles, whose least takes one instruction a way to find. */
#ifndef FP_PROFILE_SETS_H
#define FP_PROFILE_SETS_H

#include "machine/machine.h"
#include "profile/lines.h"

#include <math.h>

typedef union {
  uint64_t bits;
  double order;
} fp_stamp;

enum { FP_WAY_BITS = 8, FP_WAYS_TOGETHER = 4 };
#define FP_SETTLED (UINT64_C(1) << 60)
#define FP_RECENT (UINT64_C(1) << 62)

typedef struct {
  fp_stamp *stamps;
  uint64_t count, mask; /* "mask" is 0 unless "count" is a power of two */
  size_t ways, width;   /* a set is padded to a multiple of FP_WAYS_TOGETHER */
} fp_sets;

static inline bool fp_sets_start(fp_sets *sets, const fp_cache *cache, fp_arena *arena)
{
  sets->count = fp_cache_sets(cache);
  sets->mask = sets->count & (sets->count - 1) ? 0 : sets->count - 1;
  sets->ways = cache->ways;
  sets->width = (sets->ways + FP_WAYS_TOGETHER - 1) / FP_WAYS_TOGETHER * FP_WAYS_TOGETHER;
  sets->stamps = fp_aligned_alloc(arena, sets->count * sets->width * sizeof(fp_stamp));
  for (size_t set = 0; sets->stamps && set < sets->count; set++)
    for (size_t way = 0; way < sets->width; way++)
      sets->stamps[(set * sets->width) + way] =
          way < sets->ways ? (fp_stamp){.bits = FP_SETTLED | way} : (fp_stamp){.order = INFINITY};
  return sets->stamps != NULL;
}

static inline fp_stamp *fp_set_of(const fp_sets *sets, uint64_t line)
{
  return &sets->stamps[(sets->mask ? line & sets->mask : line % sets->count) * sets->width];
}

static inline uint64_t fp_settled_stamp(const fp_seen_line *state, unsigned way)
{
  return FP_SETTLED | state->last << FP_WAY_BITS | way;
}

static inline fp_seen_line *fp_recent_line(fp_stamp stamp)
{
  return (fp_seen_line *)(stamp.bits - FP_RECENT); /* NOLINT(performance-no-int-to-ptr) */
}

static inline double fp_least(double a, double b)
{
  return a < b ? a : b;
}

/* Return the way to replace. "level" is the cache's place among a state's. */
static inline unsigned fp_evict(const fp_sets *sets, const fp_stamp *set, unsigned level)
{
  fp_stamp oldest = {.order = INFINITY};
  for (const fp_stamp *four = set; four < set + sets->width; four += FP_WAYS_TOGETHER)
    oldest.order = fp_least(oldest.order, fp_least(fp_least(four[0].order, four[1].order),
                                                   fp_least(four[2].order, four[3].order)));
  if (oldest.bits < FP_RECENT)
    return oldest.bits % FP_MAX_WAYS;
  uint64_t least = UINT64_MAX;
  for (unsigned way = 0; way < sets->ways; way++) {
    uint64_t stamp = fp_recent_line(set[way])->last << FP_WAY_BITS | way;
    least = stamp < least ? stamp : least;
  }
  fp_recent_line(set[least % FP_MAX_WAYS])->lost |= 1U << level;
  return least % FP_MAX_WAYS;
}

/* Make the line recent, and return whether that misses. */
static inline bool fp_sets_visit(const fp_sets *sets, unsigned level, fp_seen_line *state,
                                 bool is_recent)
{
  fp_stamp *set = fp_set_of(sets, state->line);
  unsigned way = state->ways[level];
  bool is_miss = is_recent ? state->lost >> level & 1
                           : !state->last || set[way].bits != fp_settled_stamp(state, way);
  if (is_miss)
    way = state->ways[level] = fp_evict(sets, set, level);
  set[way].bits = FP_RECENT + (uintptr_t)state;
  return is_miss;
}

/* The line is no longer recent. */
static inline void fp_sets_settle(const fp_sets *sets, unsigned level, const fp_seen_line *state)
{
  if (!(state->lost >> level & 1))
    fp_set_of(sets, state->line)[state->ways[level]].bits =
        fp_settled_stamp(state, state->ways[level]);
}

#endif
