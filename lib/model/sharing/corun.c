/* Footprints compose, and distances do not. So a reuse keeps the lines that its own program brings
 * into its set, and each neighbour adds its footprint over the reuse's time: as a distribution over
 * windows and sets where the source gives one. The shares are the
 * footprints over the time in which they add up to the cache. */
#include "model/sharing/corun.h"

#include <math.h>
#include <string.h>

enum { CLASSES_PER_OCTAVE = 16, CLASSES = 101 * CLASSES_PER_OCTAVE, BISECTIONS = 60 };

/* What the stated error allows for. A footprint is a mean, and a window may hold more or less;
 * reuse times are estimates; and a phase may be too short for the sampled windows to meet. */
static const double footprint_doubt = 0.2;
static const double time_doubt = 0.05;
static const double phase_doubt = 0.05;
static const double unseen_phase_doubt = 0.25; /* without sampled windows */

static void add_classes(fp_tenant *tenant, fp_arena *arena)
{
  const fp_set_conflicts *conflicts = &tenant->workload->conflicts;
  unsigned steps = fp_steps_of(&conflicts->cache);
  fp_arena scratch = {0};
  fp_time_class *all = FP_NEW_ARRAY(&scratch, fp_time_class, CLASSES);
  double weight = 0;
  for (size_t g = 0; all && g < conflicts->groups.count; g++)
    for (size_t i = 0; i < conflicts->groups.items[g].reuses.count; i++) {
      const fp_sampled_reuse *reuse = &conflicts->groups.items[g].reuses.items[i];
      fp_time_class *class = &all[(int)fmin(CLASSES - 1, CLASSES_PER_OCTAVE * log2(reuse->time))];
      double filled = fp_lines_in_set(reuse, FP_ALL_SLOTS) * steps / (double)conflicts->cache.ways;
      class->by_steps[(unsigned)fmin(steps + 1, ceil(filled))] += reuse->weight;
      class->time += reuse->weight * reuse->time;
      class->weight += reuse->weight;
      weight += reuse->weight;
    }
  double time = 0;
  for (fp_time_class *class = all; all && class < all + CLASSES; class++)
    if (class->weight > 0) {
      class->shorter_time = time;
      class->longer_weight = weight;
      time += class->time;
      weight -= class->weight;
      class->time /= class->weight;
      FP_PUSH(arena, tenant->classes, *class);
    }
  arena->failed |= scratch.failed;
  fp_arena_clear(&scratch);
}

static unsigned octave_of(double lines)
{
  return (unsigned)fmin(FP_WINDOW_OCTAVES - 1, log2(fmax(1, lines)));
}

/* A reuse sees a set in proportion to its lines, and so sees mean + variance / mean of them. An
 * octave without reuses takes after the one below. */
static void find_unevenness(fp_tenant *tenant)
{
  const fp_set_conflicts *conflicts = &tenant->workload->conflicts;
  double weights[FP_WINDOW_OCTAVES] = {0};
  double *sums = tenant->unevenness;
  for (size_t g = 0; g < conflicts->groups.count; g++)
    for (size_t i = 0; i < conflicts->groups.items[g].reuses.count; i++) {
      const fp_sampled_reuse *reuse = &conflicts->groups.items[g].reuses.items[i];
      double mean = fmax(1, reuse->distance) / (double)fp_cache_sets(&conflicts->cache);
      double part = mean - floor(mean);
      if (mean > (double)conflicts->cache.ways)
        continue;
      sums[octave_of(reuse->distance)] += reuse->weight * (fp_lines_in_set(reuse, FP_ALL_SLOTS) -
                                                           mean - (part * (1 - part) / mean));
      weights[octave_of(reuse->distance)] += reuse->weight;
    }
  double below = 0;
  for (unsigned o = 0; o < FP_WINDOW_OCTAVES; o++)
    below = sums[o] = weights[o] > 0 ? fmax(0, sums[o] / weights[o]) : below;
}

fp_tenant fp_tenant_of(const fp_workload *workload, fp_arena *arena)
{
  fp_tenant tenant = {.workload = workload};
  const fp_set_conflicts *conflicts = &workload->conflicts;
  fp_split_curve curve = fp_split_misses(conflicts, FP_ALL_SLOTS, FP_ALL_SLOTS);
  for (unsigned step = 1; step <= fp_steps_of(&conflicts->cache); step++) {
    fp_approximation misses = fp_misses_at(workload, &curve, step);
    tenant.by_steps[step] = (fp_approximation){fmin(1, misses.value / conflicts->accesses),
                                               misses.error / conflicts->accesses};
  }
  add_classes(&tenant, arena);
  find_unevenness(&tenant);
  return tenant;
}

/* The mean number of lines in "window" accesses. An access is its line's first in
 * min(reuse time, window) of the windows that hold it. */
static double tenant_footprint(const fp_tenant *tenant, double window)
{
  const fp_set_conflicts *conflicts = &tenant->workload->conflicts;
  double sum = window * fp_first_touches(conflicts);
  size_t low = 0;
  for (size_t high = tenant->classes.count; low + 1 < high;) {
    size_t middle = (low + high) / 2;
    *(tenant->classes.items[middle].time <= window ? &low : &high) = middle;
  }
  if (tenant->classes.count) {
    const fp_time_class *class = &tenant->classes.items[low];
    sum += class->shorter_time + (class->weight * fmin(window, class->time)) +
           (window * fmax(0, class->longer_weight - class->weight));
  }
  return fmin(window, sum / conflicts->accesses);
}

/* The chances of each number of steps in one set. The last stands for all that overflow it. */
typedef struct {
  double of[FP_MAX_STEPS + 1];
  unsigned steps;
} chances;

/* Add, with chance "weight", lines that are spread evenly at "mean" a set. */
static void add_even(chances *sum, double mean, double weight)
{
  mean = fmin(mean, sum->steps);
  unsigned whole = (unsigned)mean;
  sum->of[whole] += weight * (1 - (mean - whole));
  sum->of[whole < sum->steps ? whole + 1 : whole] += weight * (mean - whole);
}

/* From the footprint alone. Three levels of occupancy match the mean and the variance. If the
 * lowest would be negative, the lines crowd into some of the sets and leave the rest empty. */
static void add_modelled(chances *sum, const fp_tenant *tenant, double lines, double weight)
{
  const fp_cache *cache = &tenant->workload->conflicts.cache;
  double mean = lines * sum->steps / (double)fp_cache_lines(cache);
  double variance = mean * tenant->unevenness[octave_of(lines)] * sum->steps / (double)cache->ways;
  double swing = sqrt(3 * variance);
  if (swing <= mean) {
    add_even(sum, mean - swing, weight / 6);
    add_even(sum, mean, weight * 4 / 6);
    add_even(sum, mean + swing, weight / 6);
  } else {
    double level = mean + (variance / mean);
    add_even(sum, level, weight * mean / level);
    add_even(sum, 0, weight * (1 - (mean / level)));
  }
}

/* Return false if the window is longer than the region. */
static bool add_measured(chances *sum, const fp_set_footprint *set_footprint, double window,
                         double weight)
{
  for (size_t i = 1; i < set_footprint->points.count; i++) {
    const fp_set_footprint_point *high = &set_footprint->points.items[i];
    if (high->window < window)
      continue;
    double part = (window - high[-1].window) / (high->window - high[-1].window);
    for (unsigned step = 0; step <= sum->steps; step++)
      sum->of[step] +=
          weight * ((part * high->chances[step]) + ((1 - part) * high[-1].chances[step]));
    return true;
  }
  return false;
}

/* "pressure" runs from -1 to 1 through the doubt. */
static chances filled_in(const fp_tenant *tenant, double window, double pressure)
{
  const fp_set_conflicts *conflicts = &tenant->workload->conflicts;
  chances sum = {.steps = fp_steps_of(&conflicts->cache)};
  double rest = 1;
  for (size_t i = 0; i < conflicts->set_footprints.count; i++) {
    double weight = conflicts->set_footprints.items[i].accesses / conflicts->accesses;
    if (add_measured(&sum, &conflicts->set_footprints.items[i],
                     window * (1 + (pressure * time_doubt)), weight))
      rest -= weight;
  }
  add_modelled(&sum, tenant, tenant_footprint(tenant, window) * (1 + (pressure * footprint_doubt)),
               fmax(0, rest));
  return sum;
}

static chances together(const chances *a, const chances *b)
{
  chances sum = {.steps = a->steps};
  for (unsigned i = 0; i <= a->steps; i++)
    for (unsigned j = 0; a->of[i] > 0 && j <= a->steps; j++)
      sum.of[i + j < a->steps ? i + j : a->steps] += a->of[i] * b->of[j];
  return sum;
}

typedef struct {
  const fp_tenant *const *members;
  size_t count, own;
  double pressure; /* of all but "own" */
} company;

static double lines_in(const company *c, size_t member, double time)
{
  const fp_tenant *tenant = c->members[member];
  return (member == c->own ? 1 : 1 + (c->pressure * footprint_doubt)) *
         tenant_footprint(tenant, time * tenant->workload->rate);
}

/* The part of the program's accesses that miss only because of the others. */
static double added_ratio(const company *c)
{
  const fp_tenant *own = c->members[c->own];
  unsigned steps = fp_steps_of(&own->workload->conflicts.cache);
  double misses = 0;
  for (size_t i = 0; i < own->classes.count; i++) {
    const fp_time_class *class = &own->classes.items[i];
    chances others = {{1}, steps};
    for (size_t m = 0; m < c->count; m++)
      if (m != c->own) {
        double window = class->time * c->members[m]->workload->rate / own->workload->rate;
        chances next = filled_in(c->members[m], window, c->pressure);
        others = together(&others, &next);
      }
    double overflows = 0;
    for (unsigned filled = 1; filled <= steps; filled++) {
      overflows += others.of[steps + 1 - filled];
      misses += class->by_steps[filled] * overflows;
    }
  }
  return misses / own->workload->conflicts.accesses;
}

static double share_of(const company *c)
{
  double lines = (double)fp_cache_lines(&c->members[0]->workload->conflicts.cache);
  double low = -64; /* exponents of the time */
  double high = 192;
  double sum = 0;
  double time = 0;
  for (int i = 0; i < BISECTIONS; i++) {
    time = exp2((low + high) / 2);
    sum = 0;
    for (size_t m = 0; m < c->count; m++)
      sum += lines_in(c, m, time);
    *(sum < lines ? &low : &high) = (low + high) / 2;
  }
  return lines_in(c, c->own, time) / sum;
}

static fp_approximation with_doubt(double (*quantity)(const company *), company c)
{
  fp_approximation estimate = {quantity(&c), 0};
  for (int sign = -1; sign <= 1; sign += 2) {
    c.pressure = sign;
    estimate.error = fmax(estimate.error, fabs(quantity(&c) - estimate.value));
  }
  return estimate;
}

void fp_predict_corun(const fp_tenant *const *group, size_t count, fp_tenancy *results)
{
  double doubt = phase_doubt;
  for (size_t i = 0; i < count; i++)
    doubt = group[i]->workload->conflicts.set_footprints.count ? doubt : unseen_phase_doubt;
  for (size_t own = 0; own < count; own++) {
    company c = {group, count, own, 0};
    fp_tenancy *result = &results[own];
    unsigned steps = fp_steps_of(&group[own]->workload->conflicts.cache);
    fp_approximation added = with_doubt(added_ratio, c);
    result->alone = group[own]->by_steps[steps];
    result->share = with_doubt(share_of, c);
    result->share.error += footprint_doubt * result->share.value * (1 - result->share.value);
    fp_approximation in_share =
        group[own]->by_steps[(unsigned)fmax(1, result->share.value * steps)];
    result->together = (fp_approximation){fmin(1, result->alone.value + added.value),
                                          added.error + (doubt * added.value) +
                                              fmax(result->alone.error, in_share.error)};
    result->defensiveness = fmin(FP_MAX_DEFENSIVENESS, round(10 / result->share.value) / 10);
  }
}
