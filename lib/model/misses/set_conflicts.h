/* Sampled reuses, each with the lines that every array brings into its set while it waits.
 *
 * Under LRU a reuse hits if those lines, its own included, fit in the ways. So one sample gives the
 * misses for any division of the arrays and the ways between two sectors. */
#ifndef FP_MODEL_MISSES_SET_CONFLICTS_H
#define FP_MODEL_MISSES_SET_CONFLICTS_H

#include "machine/machine.h"
#include "region/region.h"

/* Arrays from the last slot on count as one. Curves have a step for each way, up to a limit. */
enum { FP_SLOTS = 64, FP_MAX_STEPS = 64, FP_REPLICAS = 4 };

typedef uint64_t fp_slot_set;
#define FP_ALL_SLOTS UINT64_MAX

typedef struct {
  unsigned slot;
  float lines; /* counted only until they exceed the ways */
} fp_set_lines;

typedef struct {
  double weight;         /* the reuses that it stands for */
  double distance, time; /* in lines of all sets, and in accesses */
  const fp_set_lines *set_lines;
  uint8_t set_line_count, slot;
  uint8_t replica; /* independent parts of the sample, whose spread gives the error */
} fp_sampled_reuse;

/* Reuses that were sampled together. */
typedef struct {
  FP_LIST(fp_sampled_reuse) reuses;
  double reach;    /* about the longest distance that one not sampled may have */
  bool is_counted; /* not sampled, so that nothing is unseen */
} fp_reuse_group;

/* The chances that a window of so many accesses fills each number of steps of a set. The last
 * stands for that many or more. */
typedef struct {
  double window;
  double chances[FP_MAX_STEPS + 1];
} fp_set_footprint_point;

typedef struct {
  double accesses;
  FP_LIST(fp_set_footprint_point) points; /* ascending, from 0 to about all the accesses; or none */
} fp_set_footprint;

typedef struct {
  fp_cache cache;
  double accesses;
  double first_touches[FP_SLOTS];
  FP_LIST(fp_reuse_group) groups;
  FP_LIST(fp_set_footprint) set_footprints; /* by region; none "by_array" */
} fp_set_conflicts;

/* By the steps that the second sector has. The first has the rest. */
typedef struct {
  double misses[FP_MAX_STEPS + 1], variances[FP_MAX_STEPS + 1];
} fp_split_curve;

static inline unsigned fp_steps_of(const fp_cache *cache)
{
  return cache->ways < FP_MAX_STEPS ? (unsigned)cache->ways : FP_MAX_STEPS;
}

/* The lines of "slots" in the reuse's set. */
static inline double fp_lines_in_set(const fp_sampled_reuse *reuse, fp_slot_set slots)
{
  double lines = 0;
  for (unsigned c = 0; c < reuse->set_line_count; c++)
    lines += slots >> reuse->set_lines[c].slot & 1 ? reuse->set_lines[c].lines : 0;
  return lines;
}

/* Give the reuse a copy of its "set_lines". Out of memory, it has none. */
void fp_keep_set_lines(fp_sampled_reuse *reuse, const fp_set_lines *set_lines, fp_arena *arena);

/* Add the group's misses when "second" is in the second sector. With FP_ALL_SLOTS, that is the
 * curve of an undivided cache by its ways. Only reuses of "counted" count. */
void fp_add_group_misses(fp_split_curve *curve, const fp_reuse_group *group, const fp_cache *cache,
                         fp_slot_set second, fp_slot_set counted);

/* The same for all groups, with the first touches. */
fp_split_curve fp_split_misses(const fp_set_conflicts *conflicts, fp_slot_set second,
                               fp_slot_set counted);

typedef struct {
  const fp_cache *cache;
  int64_t align; /* at least a line, so that no two arrays share one */
  bool by_array; /* aim the samples at sectors, and not only at the undivided cache */
  double effort; /* 1 is up to about a second */
} fp_conflict_query;

/* Add the accesses of a region without parameters to "conflicts", in "arena". */
bool fp_sample_set_conflicts(fp_set_conflicts *conflicts, const fp_region *region,
                             const fp_conflict_query *query, fp_arena *arena, fp_error *error);

#endif
