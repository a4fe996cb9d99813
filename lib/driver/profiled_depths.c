/* A program's workload from what its run saw in the sets of the very cache. */
#include "driver/profiled.h"

#include <math.h>

/* Longer windows often reach back to the run's start, where the cache was empty. */
enum { RUNS_A_WINDOW = 8, POINTS_PER_OCTAVE = 16 };

/* For sampling, and for the short reuses, which are all taken to hit. */
static const double doubt = 0.02;

static double count_up_to(const fp_histogram *histogram, double limit)
{
  double count = 0;
  for (size_t i = 0; i < histogram->count; i++) {
    const fp_bin *bin = &histogram->items[i];
    double part = (limit + 1 - (double)bin->low) / (double)(bin->high - bin->low + 1);
    count += (double)bin->count * fmax(0, fmin(1, part));
  }
  return count;
}

static fp_set_footprint set_footprint_of(const fp_profile *profile, fp_arena *arena)
{
  fp_set_footprint set_footprint = {.accesses = (double)profile->total.accesses};
  FP_PUSH(arena, set_footprint.points, (fp_set_footprint_point){.chances = {1}});
  for (int i = 0; exp2((double)i / POINTS_PER_OCTAVE) < set_footprint.accesses / RUNS_A_WINDOW;
       i++) {
    fp_set_footprint_point point = {.window = exp2((double)i / POINTS_PER_OCTAVE), .chances = {1}};
    for (size_t ways = 1; ways < profile->depths.count; ways++) {
      double filled = count_up_to(&profile->depths.items[ways - 1].ages, point.window);
      point.chances[ways] = fmin(point.chances[ways - 1], filled / (double)profile->depth_looks);
      point.chances[ways - 1] -= point.chances[ways];
    }
    FP_PUSH(arena, set_footprint.points, point);
  }
  return set_footprint;
}

/* The bin's reuses are shared evenly among the replicas. */
static void add_bin(fp_set_conflicts *conflicts, fp_bin bin, size_t depth, fp_arena *arena)
{
  fp_reuse_group group = {.is_counted = true};
  fp_sampled_reuse reuse = {.weight = (double)bin.count / FP_REPLICAS,
                            .time = (double)(bin.low + bin.high) / 2,
                            .set_line_count = 1};
  reuse.distance = fmin(reuse.time, (double)depth * (double)fp_cache_sets(&conflicts->cache));
  fp_keep_set_lines(&reuse, &(fp_set_lines){0, (float)depth}, arena);
  for (int replica = 0; replica < FP_REPLICAS; replica++) {
    reuse.replica = replica;
    FP_PUSH(arena, group.reuses, reuse);
  }
  FP_PUSH(arena, conflicts->groups, group);
}

bool fp_workload_from_depths(fp_workload *workload, const fp_profile *profile,
                             const fp_cache *cache, fp_arena *arena)
{
  if (profile->depth_level >= profile->level_count || !profile->depth_looks ||
      profile->levels[profile->depth_level].bytes != cache->bytes || cache->ways > FP_MAX_STEPS ||
      profile->depths.count != (size_t)cache->ways + 1)
    return false;
  fp_set_conflicts *conflicts = &workload->conflicts;
  *conflicts = (fp_set_conflicts){.cache = *cache,
                                  .accesses = (double)profile->total.accesses,
                                  .first_touches = {(double)profile->total.shared.first_touches}};
  for (size_t depth = 1; depth <= profile->depths.count; depth++) {
    const fp_histogram *times = &profile->depths.items[depth - 1].reuse_times;
    for (size_t i = 0; i < times->count; i++)
      add_bin(conflicts, times->items[i], depth, arena);
  }
  for (size_t i = 0; i < profile->times.count && profile->times.items[i].high < FP_LEAST_DEPTH_TIME;
       i++)
    add_bin(conflicts, profile->times.items[i], 1, arena);
  fp_set_footprint set_footprint = set_footprint_of(profile, arena);
  FP_PUSH(arena, conflicts->set_footprints, set_footprint);
  workload->doubt = doubt;
  return true;
}
