#include "model/regimes/cliffs.h"

#include "model/reuse/sizes.h"

#include <math.h>
#include <string.h>

/* Formulas for large sizes say nothing below the first, and no array reaches the second. */
static const int64_t least_size = 8, greatest_size = INT64_C(1) << 40;
static const double least_factor = 1.15;

typedef struct {
  const fp_reuse_distances *distances;
  const fp_regime *regime;
  double cache_bytes;
  uint32_t leading; /* the variables in the distance's leading terms */
  fp_cliffs cliffs;
} solver;

/* Unknown sizes that the distance does not use keep their usual proportions to those it does. */
static fp_values sizes_at(const solver *s, uint32_t varied, int64_t value)
{
  const fp_scales *scales = &s->distances->scales;
  fp_values values = scales->known;
  double growth = (double)value / scales->usual.at[__builtin_ctz(varied)];
  growth = scales->of[__builtin_ctz(varied)] == FP_SCALE_LARGE ? growth : fmax(1, growth);
  for (unsigned p = 0; p < scales->count; p++)
    if (varied >> p & 1)
      values.at[p] = (double)value;
    else if (isnan(values.at[p]))
      values.at[p] = scales->usual.at[p] * (scales->of[p] == FP_SCALE_LARGE ? growth : 1);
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

/* Does the distance depend much on a tile size that is neither known nor varied? */
static bool rests_on_tile(const solver *s, uint32_t varied, fp_values values)
{
  const fp_scales *scales = &s->distances->scales;
  double usual = fp_terms_at(s->regime->distance, &values);
  for (unsigned p = 0; p < scales->count; p++)
    values.at[p] *= scales->of[p] == FP_SCALE_MEDIUM && !(varied >> p & 1) ? 2 : 1;
  return fabs(fp_terms_at(s->regime->distance, &values) - usual) > 0.1 * usual;
}

static void add_cliff(solver *s, uint32_t varied)
{
  int64_t value = last_fitting(s, 1, varied);
  if (!value)
    return;
  int64_t end = last_fitting(s, s->regime->short_share, varied);
  fp_values values = sizes_at(s, varied, value + 1);
  if (rests_on_tile(s, varied, values))
    return;
  fp_cliff cliff = {s->regime,
                    varied,
                    s->leading & ~varied,
                    value,
                    end ? end : greatest_size,
                    rise_factor(s, &values),
                    0};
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

/* A distance such as 24*n*d has its cliff at a value of n*d. */
static void add_product_cliff(solver *s, uint32_t unknown)
{
  const fp_scales *scales = &s->distances->scales;
  fp_terms first = {s->regime->distance.items, 1};
  double product = 1;
  for (unsigned p = 0; p < scales->count; p++) {
    if (unknown >> p & 1 && first.items->powers[p] != 1)
      return;
    product *= unknown >> p & 1 ? scales->usual.at[p] : 1;
  }
  double bytes = fp_terms_at(s->regime->distance, &scales->usual);
  int64_t value = (int64_t)fmin(s->cache_bytes * product / bytes, (double)greatest_size);
  fp_cliff cliff = {
      .regime = s->regime,
      .varied = unknown & -unknown,
      .product = unknown,
      .value = value,
      .end = (int64_t)fmin((double)value / s->regime->short_share, (double)greatest_size),
      .factor = rise_factor(s, &scales->usual)};
  if (fabs(fp_terms_at(first, &scales->usual) - bytes) < 0.05 * bytes &&
      cliff.factor >= least_factor)
    s->cliffs.items[s->cliffs.count++] = cliff;
}

static void add_each(solver *s, uint32_t variables)
{
  for (unsigned p = 0; p < FP_MAX_FORMULA_SIZES; p++)
    if (variables >> p & 1)
      add_cliff(s, UINT32_C(1) << p);
}

static fp_cliffs cliffs_in_case(const fp_reuse_distances *distances, const fp_regime *regime,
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
  uint32_t offsets = unknown & scales->offsets & ~tiles;
  /* An offset that equals a length or another offset is another case. */
  if (offsets && unknown & (unknown - 1)) {
    add_product_cliff(&s, unknown);
  } else if (unknown & large) {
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

static bool names_array(const fp_regime *regime, const fp_array *array)
{
  for (size_t a = 0; a < regime->arrays.count; a++)
    if (regime->arrays.items[a] == array)
      return true;
  return false;
}

/* Return the regime that is most like "other" from another case, or NULL if none loses the same
 * array or has the same loop. Where two cases meet, a reuse has about one distance in both,
 * so one that easily fits there has no cliff below. */
static const fp_regime *counterpart(const fp_reuse_distances *distances, const fp_other_case *in,
                                    const fp_regime *other, const fp_cache *cache)
{
  fp_values edge = distances->scales.known;
  bool is_below = isfinite(in->high);
  edge.at[in->variable] = is_below ? in->high : in->low;
  const fp_regime *best = NULL;
  int most = 0;
  for (size_t i = 1; i < distances->regimes.count; i++) {
    const fp_regime *own = &distances->regimes.items[i];
    int likeness = (4 * (own->loop == other->loop)) +
                   (2 * names_array(own, other->arrays.items[0])) + (own->to == other->to);
    if (is_below && 2 * fp_terms_at(own->distance, &edge) < (double)cache->bytes)
      continue;
    best = likeness > most ? own : best;
    most = likeness > most ? likeness : most;
  }
  return best;
}

static bool lies_in(const fp_other_case *other, const fp_cliff *cliff)
{
  return cliff->varied == UINT32_C(1) << other->variable && (double)cliff->value > other->low &&
         (double)cliff->value < other->high;
}

static void add_other_case(fp_cliffs *cliffs, const fp_reuse_distances *distances,
                           const fp_regime *regime, const fp_cache *cache,
                           const fp_other_case *other)
{
  for (size_t i = 1; i < other->distances->regimes.count; i++) {
    const fp_regime *own = &other->distances->regimes.items[i];
    fp_cliffs all = counterpart(distances, other, own, cache) == regime
                        ? cliffs_in_case(other->distances, own, cache)
                        : (fp_cliffs){0};
    for (const fp_cliff *cliff = all.items; cliff < all.items + all.count; cliff++)
      if (lies_in(other, cliff) && cliffs->count < FP_LENGTH(cliffs->items))
        cliffs->items[cliffs->count++] = *cliff;
  }
}

fp_cliffs fp_find_cliffs(const fp_reuse_distances *distances, const fp_regime *regime,
                         const fp_cache *cache)
{
  fp_cliffs own = cliffs_in_case(distances, regime, cache);
  fp_cliffs cliffs = {0};
  for (const fp_cliff *cliff = own.items; cliff < own.items + own.count; cliff++) {
    bool is_elsewhere = false;
    for (size_t i = 0; i < distances->other_cases.count; i++)
      is_elsewhere |= lies_in(&distances->other_cases.items[i], cliff);
    if (!is_elsewhere)
      cliffs.items[cliffs.count++] = *cliff;
  }
  for (size_t i = 0; i < distances->other_cases.count; i++)
    add_other_case(&cliffs, distances, regime, cache, &distances->other_cases.items[i]);
  return cliffs;
}

const char *fp_cliff_name(const fp_reuse_distances *distances, const fp_cliff *cliff,
                          unsigned variable, int64_t *value, fp_arena *arena)
{
  const fp_scales *scales = &distances->scales;
  int start = scales->starts[variable];
  const char *name = scales->names[variable];
  for (unsigned p = variable + 1; p < scales->count; p++)
    name = cliff->product >> p & 1 ? fp_arena_printf(arena, "%s*%s", name, scales->names[p]) : name;
  if (start < 0 || cliff->product)
    return name;
  bool is_alone = cliff->varied == UINT32_C(1) << variable || cliff->held >> variable & 1;
  if (!is_alone || isnan(scales->known.at[start]))
    return fp_arena_printf(arena, "%.*s", (int)strlen(name) - 2, name + 1);
  *value += (int64_t)(scales->known.at[start] - scales->margins[variable]);
  return distances->region->parameters.items[variable].name;
}
