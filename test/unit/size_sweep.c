#include "size_sweep.h"

#include "model/regimes/cliffs.h"
#include "model/regimes/distances.h"
#include "model/reuse/sizes.h"
#include "region/bind.h"
#include "simulate/simulate.h"

#include <math.h>
#include <string.h>

enum { LEAST_SIZE = 12, LEAST_CHECKED = 16, MOST_POINTS = 300, TOGETHER = -1 };

static const double growth = 1.047, near = 1.1, least_jump = 1.05, clear_jump = 1.25,
                    tolerance = 0.15;

typedef struct {
  double size, accesses, compulsory, misses[FP_MAX_CACHES];
} point;

typedef struct {
  fp_region *region;
  const fp_machine *machine;
  int varied;
  sweep_results *results;
  point points[MOST_POINTS];
  int count;
} sweep;

static bool is_varied(const sweep *s, unsigned p)
{
  return s->varied == TOGETHER ? !fp_is_tile_size(s->region, p) : s->varied == (int)p;
}

static bool is_only_row_length(const fp_region *region, unsigned p)
{
  for (size_t i = 0; i < region->references.count; i++) {
    const fp_reference *each = region->references.items[i];
    if (isl_map_involves_dims(each->access, isl_dim_param, p, 1) == isl_bool_true ||
        isl_set_involves_dims(each->statement->domain, isl_dim_param, p, 1) == isl_bool_true)
      return false;
  }
  return true;
}

/* Formulas take an unknown length of a row to be well beyond the loops, so the sweep does too. */
static void set_size(const sweep *s, double size, fp_value_origin origin)
{
  for (size_t p = 0; p < s->region->parameters.count; p++)
    if (is_varied(s, p)) {
      bool is_longer = s->varied == TOGETHER && is_only_row_length(s->region, p);
      s->region->parameters.items[p].value = (int64_t)(is_longer ? (2 * size) + 1 : size);
      s->region->parameters.items[p].origin = origin;
    }
}

static bool simulate_at(const sweep *s, point *p)
{
  fp_arena arena = {0};
  fp_error error = {0};
  set_size(s, p->size, FP_VALUE_GIVEN);
  fp_region *bound = fp_region_bind(s->region, s->region->parameters.items, &error);
  const fp_simulation *run = bound ? fp_simulate(bound, s->machine, &arena, &error) : NULL;
  p->accesses = run ? (double)run->accesses : 0;
  p->compulsory = run ? (double)run->caches[0].total.compulsory : 0;
  for (unsigned c = 0; run && c < s->machine->cache_count; c++)
    p->misses[c] = (double)run->caches[c].total.misses;
  fp_region_free(bound);
  fp_arena_clear(&arena);
  return p->accesses > 0;
}

/* It ends early once no cache could still be waiting for a cliff. */
static void simulate_all(sweep *s, double most_accesses)
{
  double last = (double)s->machine->caches[s->machine->cache_count - 1].bytes / 2;
  for (int size = LEAST_SIZE; size < last && s->count < MOST_POINTS;
       size = (int)fmax(size + 1, round(size * growth))) {
    point *p = &s->points[s->count];
    p->size = size;
    s->count += simulate_at(s, p);
    if (p->accesses > most_accesses)
      break;
  }
}

static void analyse(const sweep *s, fp_reuse_distances *distances)
{
  fp_reuse_analysis analysis = {
      .region = s->region,
      .sizes = isl_set_intersect(fp_assumed_sizes(s->region), isl_set_copy(s->region->context))};
  fp_find_reuse_distances(distances, &analysis, s->machine);
  isl_set_free(analysis.sizes);
}

static const char *name_of(const sweep *s)
{
  return s->varied == TOGETHER ? "all sizes" : s->region->parameters.items[s->varied].name;
}

#define FAULT(s, cache, format, ...)                                                               \
  fp_text_printf(&(s)->results->faults, "%s:%u, %s in %s: " format "\n", (s)->region->function,    \
                 (s)->region->position.line, name_of(s), (s)->machine->caches[cache].name,         \
                 __VA_ARGS__)

static bool score(sweep_score *score, bool is_right)
{
  score->all++;
  score->right += is_right;
  return is_right;
}

static double ratio(const sweep *s, int index, unsigned cache)
{
  return s->points[index].misses[cache] / s->points[index].accesses;
}

/* The last point at or below "size", or -1. */
static int point_at(const sweep *s, double size)
{
  int index = -1;
  while (index + 1 < s->count && s->points[index + 1].size <= size)
    index++;
  return index;
}

static double lasting_jump(const sweep *s, int before, int after, unsigned cache)
{
  return fmin(ratio(s, after, cache), ratio(s, after + 1, cache)) /
         fmax(ratio(s, before, cache), ratio(s, before - 1, cache));
}

/* The ratio often falls as the sizes grow, and a jump is measured against that trend. */
static void check_cliff(const sweep *s, const fp_cliff *cliff, unsigned cache)
{
  double value = (double)cliff->value;
  int before = point_at(s, value / near);
  int after = point_at(s, (value + 1) * near);
  int earlier =
      before < 0 ? -1 : point_at(s, pow(s->points[before].size, 2) / s->points[after].size);
  if (cliff->regime->short_share < 1 || earlier < 0 || after + 1 >= s->count)
    return;
  double trend = fmin(1, ratio(s, before, cache) / ratio(s, earlier, cache));
  double jump = ratio(s, after, cache) / ratio(s, before, cache) / trend;
  if (!score(&s->results->cliffs, jump >= least_jump))
    FAULT(s, cache, "no jump at the cliff at %.0f (%.2f, not %.2f)", value, jump, cliff->factor);
}

typedef FP_LIST(fp_cliff) cliff_list;

static bool meets_cliff(const cliff_list *cliffs, double from, double to)
{
  for (size_t i = 0; i < cliffs->count; i++)
    if (to >= (double)cliffs->items[i].value / near &&
        from <= (double)(cliffs->items[i].end + 1) * near)
      return true;
  return false;
}

static void check_jumps(const sweep *s, const cliff_list *cliffs, unsigned cache)
{
  for (int before = 1; before < s->count; before++) {
    int after = point_at(s, (s->points[before].size * near) + 0.5);
    if (after + 1 >= s->count || after <= before ||
        s->points[after].misses[cache] == s->points[after].compulsory ||
        lasting_jump(s, before, after, cache) < clear_jump)
      continue;
    if (!score(&s->results->jumps,
               meets_cliff(cliffs, s->points[before].size, s->points[after].size)))
      FAULT(s, cache, "no cliff for the jump of %.2f from %.0f to %.0f",
            lasting_jump(s, before, after, cache), s->points[before].size, s->points[after].size);
    before = after - 1;
  }
}

static void check_cliffs(const sweep *s, const fp_reuse_distances *distances, unsigned cache)
{
  fp_arena arena = {0};
  cliff_list own = {0};
  for (size_t i = 1; i < distances->regimes.count; i++) {
    fp_cliffs all =
        fp_find_cliffs(distances, &distances->regimes.items[i], &s->machine->caches[cache]);
    for (fp_cliff *cliff = all.items; cliff < all.items + all.count; cliff++)
      if ((s->varied == TOGETHER && !cliff->product) || cliff->varied == UINT32_C(1) << s->varied) {
        int64_t shift = 0;
        fp_cliff_name(distances, cliff, __builtin_ctz(cliff->varied), &shift, &arena);
        cliff->value += shift;
        cliff->end += shift;
        check_cliff(s, cliff, cache);
        FP_PUSH(&arena, own, *cliff);
      }
  }
  check_jumps(s, &own, cache);
  fp_arena_clear(&arena);
}

static fp_values values_at(const sweep *s, const fp_reuse_distances *distances, double size)
{
  fp_values values = distances->scales.known;
  for (unsigned p = 0; p < distances->scales.count; p++)
    if (s->varied == TOGETHER && is_varied(s, p))
      values.at[p] = distances->scales.starts[p] < 0 ? size : distances->scales.margins[p];
    else if (s->varied == (int)p)
      values.at[p] *= size / (double)s->region->parameters.items[p].value;
  return values;
}

static void check_formula(const sweep *s, const fp_reuse_distances *distances, const point *p,
                          unsigned cache)
{
  int64_t bytes = s->machine->caches[cache].bytes;
  fp_values values[] = {values_at(s, distances, p->size / near), values_at(s, distances, p->size),
                        values_at(s, distances, (p->size + 1) * near)};
  int regime = fp_regime_at(distances, &values[1], bytes);
  bool is_rising = fp_is_rising(distances, &values[1], bytes);
  s->results->rising += is_rising;
  /* A size may be a small part of a distance that is itself close to the cache. */
  if (regime < 0 || is_rising || fp_is_rising(distances, &values[0], bytes) ||
      fp_regime_at(distances, &values[0], bytes) != regime ||
      fp_regime_at(distances, &values[2], bytes) != regime ||
      fp_regime_at(distances, &values[1], (int64_t)((double)bytes * near)) != regime ||
      fp_regime_at(distances, &values[1], (int64_t)((double)bytes / near)) != regime)
    return;
  double misses = fp_terms_at(distances->regimes.items[regime].misses, &values[1]);
  if (!score(&s->results->formulas,
             fabs(misses - p->misses[cache]) <= (tolerance * p->misses[cache]) + 2))
    FAULT(s, cache, "regime %d gives %.0f at %.0f, not %.0f", regime, misses, p->size,
          p->misses[cache]);
}

/* With known sizes, the formulas are those that a run at each size would print. */
static void check_formulas(const sweep *s, const fp_reuse_distances *symbolic)
{
  for (int i = 0; i < s->count; i += s->varied == TOGETHER ? 3 : 9) {
    fp_reuse_distances own = {0};
    if (s->points[i].size < LEAST_CHECKED)
      continue;
    if (s->varied != TOGETHER) {
      set_size(s, s->points[i].size, FP_VALUE_GIVEN);
      analyse(s, &own);
    }
    for (unsigned c = 0; c < s->machine->cache_count; c++)
      check_formula(s, s->varied == TOGETHER ? symbolic : &own, &s->points[i], c);
    fp_reuse_distances_clear(&own);
  }
}

static void run_sweep(sweep *s, double most_accesses)
{
  fp_reuse_distances distances;
  if (s->varied == TOGETHER)
    set_size(s, 0, FP_VALUE_UNKNOWN);
  analyse(s, &distances);
  if (score(&s->results->sweeps, distances.regimes.count > 0)) {
    simulate_all(s, most_accesses);
    for (unsigned c = 0; c < s->machine->cache_count; c++)
      check_cliffs(s, &distances, c);
    check_formulas(s, &distances);
  } else {
    FAULT(s, 0, "%s", "no formulas");
  }
  fp_reuse_distances_clear(&distances);
}

void sweep_sizes(fp_region *region, const fp_machine *machine, double most_accesses,
                 sweep_results *results)
{
  fp_arena arena = {0};
  size_t count = region->parameters.count;
  fp_parameter *own = region->parameters.items;
  region->parameters.items = FP_NEW_ARRAY(&arena, fp_parameter, count);
  for (int varied = TOGETHER; region->parameters.items && count && varied < (int)count; varied++) {
    memcpy(region->parameters.items, own, count * sizeof *own);
    run_sweep(&(sweep){region, machine, varied, results, .count = 0}, most_accesses);
  }
  region->parameters.items = own;
  fp_arena_clear(&arena);
}
