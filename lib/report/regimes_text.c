#include "model/regimes/cliffs.h"
#include "report/distances.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NAMED = 6 };

typedef struct {
  const fp_reuse_distances *distances;
  const fp_machine *machine;
  fp_arena arena;
  fp_text *text;
} printer;

static const char *formula(printer *p, fp_terms terms)
{
  return fp_distance_text(p->distances, terms, &p->arena);
}

static void print_levels_here(const printer *p, size_t index)
{
  const fp_values *known = &p->distances->scales.known;
  bool any = false;
  for (unsigned c = 0; c < p->machine->cache_count; c++) {
    const fp_cache *cache = &p->machine->caches[c];
    if (cache->line == p->distances->line &&
        fp_regime_at(p->distances, known, cache->bytes) == (int)index) {
      fp_text_printf(p->text, "%s%s%s", any ? ", " : "  <- ", cache->name,
                     fp_is_rising(p->distances, known, cache->bytes) ? " (still rising)" : "");
      any = true;
    }
  }
  fp_text_printf(p->text, "%s\n", any ? " at these sizes" : "");
}

/* "L1 above n = 85 with m = 10". The sizes that are held may be left out. */
static const char *cliff_text(const fp_reuse_distances *distances, const fp_cache *cache,
                              const fp_cliff *cliff, bool with_held, fp_arena *arena)
{
  const fp_scales *scales = &distances->scales;
  int64_t value = cliff->value;
  const char *text = fp_arena_printf(arena, "%s above ", cache->name);
  for (unsigned v = 0; v < scales->count; v++)
    if (cliff->varied >> v & 1)
      text = fp_arena_printf(arena, "%s%s = ", text,
                             fp_cliff_name(distances, cliff, v, &value, arena));
  text = fp_arena_printf(arena, "%s%" PRId64, text, value);
  if (cliff->end > cliff->value && cliff->end < 1000 * cliff->value)
    text = fp_arena_printf(arena, "%s (wholly by %" PRId64 ")", text,
                           value + cliff->end - cliff->value);
  const char *separator = " with ";
  for (unsigned v = 0; with_held && v < scales->count; v++)
    if (cliff->held >> v & 1 && scales->of[v] == FP_SCALE_LARGE && !isnan(scales->known.at[v])) {
      value = (int64_t)scales->known.at[v];
      const char *name = fp_cliff_name(distances, cliff, v, &value, arena);
      text = fp_arena_printf(arena, "%s%s%s = %" PRId64, text, separator, name, value);
      separator = " and ";
    }
  return text;
}

const char *fp_arrays_text(fp_array *const *arrays, size_t count, size_t most, fp_arena *arena)
{
  const char *text = "";
  size_t named = count > most ? most - 1 : count;
  for (size_t a = 0; a < named; a++) {
    const char *separator = a + 1 < count ? ", " : " and ";
    text = fp_arena_printf(arena, "%s%s%s", text, a ? separator : "", arrays[a]->name);
  }
  return named < count ? fp_arena_printf(arena, "%s and %zu more", text, count - named) : text;
}

const char *fp_carrier_text(const fp_regime *regime, fp_arena *arena)
{
  const fp_loop *loop = regime->loop;
  if (loop)
    return fp_arena_printf(arena, loop->position.line ? "in loop %s, line %u" : "in loop %s",
                           loop->name, loop->position.line);
  if (!regime->from->position.line)
    return "between nests";
  if (regime->from->position.line == regime->to->position.line)
    return fp_arena_printf(arena, "between nests, line %u", regime->to->position.line);
  return fp_arena_printf(arena, "between nests, lines %u-%u", regime->from->position.line,
                         regime->to->position.line);
}

/* Return whether there were any. The first of each level's cliffs stands for the others. */
static bool print_cliffs(printer *p, const fp_regime *regime)
{
  bool any = false;
  for (unsigned c = 0; c < p->machine->cache_count; c++) {
    const fp_cache *cache = &p->machine->caches[c];
    fp_cliffs cliffs = fp_find_cliffs(p->distances, regime, cache);
    const fp_cliff *cliff = cliffs.items;
    while (cliff < cliffs.items + cliffs.count && cliff->regime->loop != regime->loop)
      cliff++;
    if (cliff == cliffs.items + cliffs.count)
      continue;
    if (!any)
      fp_text_printf(p->text, regime->arrays.count == 1 ? " stops fitting" : " stop fitting");
    fp_text_printf(p->text, "%s %s", any ? "," : "",
                   cliff_text(p->distances, cache, cliff, true, &p->arena));
    any = true;
  }
  return any;
}

static void print_cause(printer *p, const fp_regime *regime)
{
  fp_text_printf(p->text, "      %s",
                 fp_arrays_text(regime->arrays.items, regime->arrays.count, MOST_NAMED, &p->arena));
  if (!print_cliffs(p, regime))
    fp_text_printf(p->text, regime->arrays.count > 1 ? " are fetched again" : " is fetched again");
  fp_text_printf(p->text, " (reuse %s%s)\n", fp_carrier_text(regime, &p->arena),
                 regime->short_share < 1 ? "; a gradual rise begins there" : "");
}

static void print_list(printer *p)
{
  fp_text_printf(p->text, "\n  Misses as formulas, for lines of %" PRId64 " bytes\n",
                 p->distances->line);
  for (size_t i = 0; i < p->distances->regimes.count; i++) {
    const fp_regime *regime = &p->distances->regimes.items[i];
    fp_text_printf(p->text, "    about %s ", formula(p, regime->misses));
    if (i == 0)
      fp_text_printf(p->text, "while every reuse hits");
    else
      fp_text_printf(p->text, "once %s exceeds the cache", formula(p, regime->distance));
    print_levels_here(p, i);
    if (i > 0)
      print_cause(p, regime);
  }
}

void fp_print_regimes(const fp_reuse_distances *distances, const fp_machine *machine, fp_text *text)
{
  printer p = {.distances = distances, .machine = machine, .text = text};
  if (distances->regimes.count == 0)
    fp_text_printf(text, "\n  Misses as formulas: unknown (too much work, a step without a value, "
                         "or a tile that exceeds its loop)\n");
  else if (distances->regimes.count == 1)
    fp_text_printf(text, "\n  Misses as formulas: about %s in any cache\n",
                   formula(&p, distances->regimes.items[0].misses));
  else
    print_list(&p);
  text->failed |= p.arena.failed;
  fp_arena_clear(&p.arena);
}

typedef struct {
  const fp_regime *regime; /* NULL for none */
  const fp_cache *cache;
  fp_cliff cliff;
  bool is_known; /* are the sizes in its distance */
  double growth; /* that leads to it from them, or from typical ones */
} next_cliff;

static void consider(next_cliff *best, const fp_reuse_distances *distances, const fp_regime *regime,
                     const fp_cache *cache)
{
  double bytes = fp_terms_at(regime->distance, &distances->scales.known);
  if (bytes > (double)cache->bytes)
    return;
  fp_cliffs cliffs = fp_find_cliffs(distances, regime, cache);
  for (const fp_cliff *cliff = cliffs.items; cliff < cliffs.items + cliffs.count; cliff++) {
    next_cliff own = {cliff->regime, cache, *cliff, !isnan(bytes), 0};
    const fp_values *sizes = own.is_known ? &distances->scales.known : &distances->scales.typical;
    own.growth = (double)cliff->value / fmax(1, sizes->at[__builtin_ctz(cliff->varied)]);
    if (own.is_known && own.growth < 1)
      continue;
    /* Typical sizes are only made up, so there the smaller cache comes first. */
    bool goes_by_cache = best->regime && !own.is_known && !best->is_known && cache != best->cache;
    if (!best->regime || (goes_by_cache ? cache < best->cache : own.growth < best->growth))
      *best = own;
  }
}

static next_cliff find_next_cliff(const fp_reuse_distances *distances, const fp_machine *machine)
{
  next_cliff best = {0};
  for (size_t i = 1; i < distances->regimes.count; i++)
    for (unsigned c = 0; c < machine->cache_count; c++)
      consider(&best, distances, &distances->regimes.items[i], &machine->caches[c]);
  return best;
}

const char *fp_next_cliff_text(const fp_reuse_distances *distances, const fp_machine *machine,
                               fp_arena *arena)
{
  next_cliff next = find_next_cliff(distances, machine);
  return next.regime ? cliff_text(distances, next.cache, &next.cliff, false, arena) : NULL;
}

static bool knows_every_distance(const fp_reuse_distances *distances)
{
  for (size_t i = 1; i < distances->regimes.count; i++)
    if (isnan(fp_terms_at(distances->regimes.items[i].distance, &distances->scales.known)))
      return false;
  return distances->regimes.count > 0;
}

/* The factor is left out where it is that of an unknown count of repetitions. */
static const char *rise_text(const fp_reuse_distances *distances, const fp_regime *regime,
                             const fp_cliff *cliff, fp_arena *arena)
{
  const char *how = regime->short_share < 1 ? "gradually " : "";
  for (unsigned p = 0; p < distances->scales.count; p++)
    if (isnan(distances->scales.known.at[p]) && !(cliff->varied >> p & 1) &&
        fp_terms_use(regime->rise, p) && !fp_terms_use(distances->lines, p))
      return *how ? "; a gradual rise" : "";
  return fp_arena_printf(arena, "; misses %srise %.*f-fold", how, cliff->factor < 10,
                         cliff->factor);
}

void fp_print_next_cliff(const fp_reuse_distances *distances, const fp_machine *machine,
                         fp_text *text)
{
  next_cliff next = find_next_cliff(distances, machine);
  if (!next.regime) {
    if (distances->region->parameters.count && knows_every_distance(distances))
      fp_text_printf(text, "  next cliff: none found at larger sizes\n");
    return;
  }
  fp_arena arena = {0};
  const fp_regime *regime = next.regime;
  fp_text_printf(text, "  %s cliff: %s %s fitting %s (%s%s)\n", next.is_known ? "next" : "first",
                 fp_arrays_text(regime->arrays.items, regime->arrays.count, MOST_NAMED, &arena),
                 regime->arrays.count > 1 ? "stop" : "stops",
                 cliff_text(distances, next.cache, &next.cliff, true, &arena),
                 fp_carrier_text(regime, &arena),
                 rise_text(distances, regime, &next.cliff, &arena));
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}
