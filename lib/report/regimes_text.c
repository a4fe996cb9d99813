#include "distance/cliffs.h"
#include "report/distances.h"

#include <inttypes.h>
#include <math.h>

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

static void print_cliff(printer *p, const fp_cliff *cliff)
{
  const fp_scales *scales = &p->distances->scales;
  int64_t value = cliff->value;
  for (unsigned v = 0; v < scales->count; v++)
    if (cliff->varied >> v & 1)
      fp_text_printf(p->text, "%s = ", fp_cliff_name(p->distances, cliff, v, &value, &p->arena));
  fp_text_printf(p->text, "%" PRId64, value);
  const char *separator = " with ";
  for (unsigned v = 0; v < scales->count; v++)
    if (cliff->held >> v & 1 && scales->of[v] == FP_SCALE_LARGE && !isnan(scales->known.at[v])) {
      value = (int64_t)scales->known.at[v];
      const char *name = fp_cliff_name(p->distances, cliff, v, &value, &p->arena);
      fp_text_printf(p->text, "%s%s = %" PRId64, separator, name, value);
      separator = " and ";
    }
}

/* Return whether there were any. The first of each level's cliffs stands for the others. */
static bool print_cliffs(printer *p, const fp_regime *regime)
{
  bool any = false;
  for (unsigned c = 0; c < p->machine->cache_count; c++) {
    const fp_cache *cache = &p->machine->caches[c];
    fp_cliffs cliffs = fp_find_cliffs(p->distances, regime, cache);
    if (cliffs.count == 0)
      continue;
    if (!any)
      fp_text_printf(p->text, regime->arrays.count == 1 ? " stops fitting" : " stop fitting");
    fp_text_printf(p->text, "%s %s above ", any ? "," : "", cache->name);
    print_cliff(p, &cliffs.items[0]);
    any = true;
  }
  return any;
}

static void print_cause(printer *p, const fp_regime *regime)
{
  fp_text_printf(p->text, "      ");
  for (size_t a = 0; a < regime->arrays.count; a++) {
    const char *separator = a + 1 < regime->arrays.count ? ", " : " and ";
    fp_text_printf(p->text, "%s%s", a ? separator : "", regime->arrays.items[a]->name);
  }
  if (!print_cliffs(p, regime))
    fp_text_printf(p->text, regime->arrays.count > 1 ? " are fetched again" : " is fetched again");
  if (regime->loop)
    fp_text_printf(p->text, " (reuse in loop %s", regime->loop->name);
  else
    fp_text_printf(p->text, " (reuse between nests");
  if (regime->loop && regime->loop->position.line)
    fp_text_printf(p->text, ", line %u", regime->loop->position.line);
  else if (!regime->loop && regime->from->position.line)
    fp_text_printf(p->text, ", lines %u-%u", regime->from->position.line,
                   regime->to->position.line);
  fp_text_printf(p->text, "%s)\n", regime->short_share < 1 ? "; a gradual rise begins there" : "");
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
    fp_text_printf(
        text, "\n  Misses as formulas: unknown (too much work, or a tile that exceeds its loop)\n");
  else if (distances->regimes.count == 1)
    fp_text_printf(text, "\n  Misses as formulas: about %s in any cache\n",
                   formula(&p, distances->regimes.items[0].misses));
  else
    print_list(&p);
  text->failed |= p.arena.failed;
  fp_arena_clear(&p.arena);
}
