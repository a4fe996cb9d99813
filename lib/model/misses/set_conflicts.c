#include "model/misses/set_conflicts.h"

#include <math.h>

/* A group's weights by the steps that they need, in one sector. */
typedef struct {
  double weights[FP_MAX_STEPS + 2][FP_REPLICAS];
  double total, samples;
  unsigned most;
} needs;

void fp_keep_set_lines(fp_sampled_reuse *reuse, const fp_set_lines *set_lines, fp_arena *arena)
{
  fp_set_lines *kept = FP_NEW_ARRAY(arena, fp_set_lines, reuse->set_line_count);
  reuse->set_line_count = kept ? reuse->set_line_count : 0;
  for (unsigned c = 0; c < reuse->set_line_count; c++)
    kept[c] = set_lines[c];
  reuse->set_lines = kept;
}

/* The chance that a reuse meets "ways" other lines, if they fell into sets at random. */
static double chance_of_lines(const fp_reuse_group *group, const fp_cache *cache, double ways)
{
  double mean = (group->reach - 1) / (double)fp_cache_sets(cache);
  if (group->reach <= ways)
    return 0;
  if (mean >= ways)
    return 1;
  return fp_cache_sets(cache) > 1 ? fmin(1, pow(mean, ways) / tgamma(ways + 1)) : 0;
}

static void add_sector(fp_split_curve *curve, const needs *n, const fp_reuse_group *group,
                       const fp_cache *cache, bool is_second)
{
  unsigned steps = fp_steps_of(cache);
  double beyond[FP_REPLICAS] = {0};
  for (unsigned given = steps + 1; n->samples > 0 && given-- > 0;) {
    double misses = 0;
    double squares = 0;
    for (unsigned r = 0; r < FP_REPLICAS; r++) {
      beyond[r] += n->weights[given + 1][r];
      misses += beyond[r];
    }
    for (unsigned r = 0; r < FP_REPLICAS; r++)
      squares += ((FP_REPLICAS * beyond[r]) - misses) * ((FP_REPLICAS * beyond[r]) - misses);
    /* Samples that all agree may still have passed over a part about as large as one of them. */
    double grain = group->is_counted ? 0 : n->total / n->samples;
    double ways = (double)cache->ways * given / steps;
    double unseen = given < n->most ? 1 : fmin(1, n->samples * chance_of_lines(group, cache, ways));
    unsigned at = is_second ? given : steps - given;
    curve->misses[at] += misses;
    curve->variances[at] +=
        (squares / (FP_REPLICAS * (FP_REPLICAS - 1))) + (unseen * grain * grain);
  }
}

void fp_add_group_misses(fp_split_curve *curve, const fp_reuse_group *group, const fp_cache *cache,
                         fp_slot_set second, fp_slot_set counted)
{
  needs sectors[2] = {0};
  unsigned steps = fp_steps_of(cache);
  double steps_per_line = steps / (double)cache->ways;
  for (size_t i = 0; i < group->reuses.count; i++) {
    const fp_sampled_reuse *reuse = &group->reuses.items[i];
    if (!(counted >> reuse->slot & 1))
      continue;
    bool is_second = second >> reuse->slot & 1;
    double exact = steps_per_line * fp_lines_in_set(reuse, is_second ? second : ~second);
    unsigned needed = exact > steps ? steps + 1 : (unsigned)exact + (exact > (unsigned)exact);
    needs *n = &sectors[is_second];
    n->weights[needed][reuse->replica] += reuse->weight;
    n->total += reuse->weight;
    n->samples++;
    n->most = needed > n->most ? needed : n->most;
  }
  add_sector(curve, &sectors[0], group, cache, false);
  add_sector(curve, &sectors[1], group, cache, true);
}

fp_split_curve fp_split_misses(const fp_set_conflicts *conflicts, fp_slot_set second,
                               fp_slot_set counted)
{
  fp_split_curve curve = {0};
  for (unsigned slot = 0; slot < FP_SLOTS; slot++)
    for (unsigned step = 0; counted >> slot & 1 && step <= FP_MAX_STEPS; step++)
      curve.misses[step] += conflicts->first_touches[slot];
  for (size_t g = 0; g < conflicts->groups.count; g++)
    fp_add_group_misses(&curve, &conflicts->groups.items[g], &conflicts->cache, second, counted);
  return curve;
}
