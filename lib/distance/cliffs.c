#include "distance/cliffs.h"

#include "reuse/sizes.h"

#include <math.h>
#include <string.h>

/* Formulas for large sizes say nothing below the first, and no array reaches the second. */
static const int64_t least_size = 8, greatest_size = INT64_C(1) << 40;
static const double least_factor = 1.1;

typedef struct {
  const fp_reuse_distances *distances;
  const fp_regime *regime;
  double cache_bytes;
  uint32_t leading; /* the variables in the distance's leading terms */
  fp_cliffs cliffs;
} solver;

/* Unknown sizes that the distance does not use keep their typical proportions to those it does. */
static fp_values sizes_at(const solver *s, uint32_t varied, int64_t value)
{
  const fp_scales *scales = &s->distances->scales;
  fp_values values = scales->known;
  double growth = (double)value / scales->typical.at[__builtin_ctz(varied)];
  growth = scales->of[__builtin_ctz(varied)] == FP_SCALE_LARGE ? growth : fmax(1, growth);
  for (unsigned p = 0; p < scales->count; p++)
    if (varied >> p & 1)
      values.at[p] = (double)value;
    else if (isnan(values.at[p]))
      values.at[p] = scales->typical.at[p] * (scales->of[p] == FP_SCALE_LARGE ? growth : 1);
  return values;
}

static bool fits(const solver *s, double share, uint32_t varied, int64_t value)
{
  fp_values values = sizes_at(s, varied, value);
  return share * fp_terms_at(s->regime->distance, &values) <= s->cache_bytes;
}

/* Return the last value at which "share" of the distance fits, or 0. */
static int64_t last_fitting(const solver *s, double share, uint32_t varied)
{
  int64_t high = least_size;
  while (high < greatest_size && fits(s, share, varied, high))
    high *= 2;
  if (high == least_size || high == greatest_size)
    return 0;
  int64_t low = high / 2;
  while (high - low > 1) {
    int64_t middle = low + ((high - low) / 2);
    if (fits(s, share, varied, middle))
      low = middle;
    else
      high = middle;
  }
  return low;
}

static double rise_factor(const solver *s, const fp_values *values)
{
  const fp_regime *regimes = s->distances->regimes.items;
  double before = fp_terms_at(regimes[0].rise, values);
  for (const fp_regime *other = regimes + 1; other < regimes + s->distances->regimes.count; other++)
    if (other != s->regime && other->short_share * fp_terms_at(other->distance, values) >
                                  fp_terms_at(s->regime->distance, values))
      before += fmax(0, fp_terms_at(other->rise, values));
  return before > 0 ? 1 + (fp_terms_at(s->regime->rise, values) / before) : 0;
}

static void add_cliff(solver *s, uint32_t varied)
{
  int64_t value = last_fitting(s, 1, varied);
  if (!value)
    return;
  int64_t end = last_fitting(s, s->regime->short_share, varied);
  fp_values values = sizes_at(s, varied, value + 1);
  fp_cliff cliff = {varied, s->leading & ~varied, value, end ? end : greatest_size,
                    rise_factor(s, &values)};
  if (cliff.factor >= least_factor)
    s->cliffs.items[s->cliffs.count++] = cliff;
}

static uint32_t variables_in(fp_terms terms)
{
  uint32_t used = 0;
  for (unsigned p = 0; p < FP_MAX_FORMULA_SIZES; p++)
    used |= (uint32_t)fp_terms_use(terms, p) << p;
  return used;
}

static void add_each(solver *s, uint32_t variables)
{
  for (unsigned p = 0; p < FP_MAX_FORMULA_SIZES; p++)
    if (variables >> p & 1)
      add_cliff(s, UINT32_C(1) << p);
}

fp_cliffs fp_find_cliffs(const fp_reuse_distances *distances, const fp_regime *regime,
                         const fp_cache *cache)
{
  if (cache->line != distances->line)
    return (fp_cliffs){0};
  const fp_scales *scales = &distances->scales;
  fp_arena arena = {0};
  solver s = {.distances = distances, .regime = regime, .cache_bytes = (double)cache->bytes};
  s.leading = variables_in(fp_terms_leading(&arena, regime->distance, scales->of));
  fp_arena_clear(&arena);
  uint32_t used = variables_in(regime->distance);
  uint32_t unknown = 0;
  uint32_t tiles = 0;
  uint32_t large = 0;
  for (unsigned p = 0; p < scales->count; p++) {
    unknown |= (uint32_t)(isnan(scales->known.at[p]) != 0) << p;
    tiles |= (uint32_t)fp_is_tile_size(distances->region, p) << p;
    large |= (uint32_t)(scales->of[p] == FP_SCALE_LARGE) << p;
  }
  unknown &= used;
  if (unknown & large) {
    /* A size is never as small as its tile, so the two cannot vary together. */
    if (!(unknown & tiles & s.leading))
      add_cliff(&s, unknown & large);
  } else if (unknown) {
    add_cliff(&s, unknown);
  } else {
    add_each(&s, s.leading & (large | tiles));
    if (s.cliffs.count == 0 && s.leading & large & ((s.leading & large) - 1))
      add_cliff(&s, s.leading & large);
    add_each(&s, used & ~(s.leading & (large | tiles)));
  }
  return s.cliffs;
}

const char *fp_cliff_name(const fp_reuse_distances *distances, const fp_cliff *cliff,
                          unsigned variable, int64_t *value, fp_arena *arena)
{
  const fp_scales *scales = &distances->scales;
  int start = scales->starts[variable];
  const char *name = scales->names[variable];
  if (start < 0)
    return name;
  bool is_alone = cliff->varied == UINT32_C(1) << variable || cliff->held >> variable & 1;
  if (!is_alone || isnan(scales->known.at[start]))
    return fp_arena_printf(arena, "%.*s", (int)strlen(name) - 2, name + 1);
  *value += (int64_t)(scales->known.at[start] - scales->margins[variable]);
  return distances->region->parameters.items[variable].name;
}
