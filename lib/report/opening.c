/* The first lines on a region: how often it misses, why, and at which size that changes. */
#include "region/bind.h"
#include "report/distances.h"
#include "report/findings.h"
#include "report/prose.h"

#include <math.h>
#include <string.h>

typedef enum { FIRST_TOUCH, LOST_REUSE, CONFLICT, CAUSES } cause;
typedef FP_LIST(fp_array *) array_list;

enum { MOST_NAMED = 3 };
static const double least_share = 0.1;

/* Where sets help, the conflicts are negative, and fewer reuses are lost. */
static double count_of(const fp_counts *counts, cause why)
{
  if (why == FIRST_TOUCH)
    return (double)counts->compulsory;
  if (why == CONFLICT)
    return fmax(0, (double)counts->conflict);
  return fmax(0, (double)counts->capacity + fmin(0, (double)counts->conflict));
}

static double share_of(const fp_counts *counts, cause why)
{
  return count_of(counts, why) /
         fmax(1, count_of(counts, FIRST_TOUCH) + count_of(counts, LOST_REUSE) +
                     count_of(counts, CONFLICT));
}

bool fp_has_many_conflicts(const fp_counts *counts)
{
  return share_of(counts, CONFLICT) >= least_share;
}

/* The arrays with a part worth naming, the largest first. */
static array_list culprits(const fp_miss_report *misses, unsigned level, cause why, fp_arena *arena)
{
  const fp_region *region = misses->region;
  const fp_counts *counts = misses->prediction->caches[level].arrays;
  array_list list = {0};
  for (size_t a = 0; a < region->arrays.count; a++) {
    if (!FP_PUSH(arena, list, region->arrays.items[a]))
      break;
    size_t at = a;
    for (; at && count_of(&counts[list.items[at - 1]->index], why) < count_of(&counts[a], why);
         at--)
      list.items[at] = list.items[at - 1];
    list.items[at] = region->arrays.items[a];
  }
  while (list.count > 1 && count_of(&counts[list.items[list.count - 1]->index], why) <=
                               least_share * count_of(&counts[list.items[0]->index], why))
    list.count--;
  return list;
}

/* Return the regime that has begun in this cache and costs "array" most, or NULL. Where sets keep
 * some of what does not fit, the "lost" reuses are the longest. */
static const fp_regime *regime_behind(const fp_reuse_distances *distances, const fp_cache *cache,
                                      const fp_array *array, double lost)
{
  const fp_values *known = &distances->scales.known;
  const fp_regime *worst = NULL;
  double most = 0;
  for (int i = 1, last = fp_regime_at(distances, known, cache->bytes); i <= last; i++) {
    const fp_regime *regime = &distances->regimes.items[i];
    double rise = fmin(lost, fp_terms_at(regime->rise, known));
    lost -= rise;
    for (size_t a = 0; a < regime->arrays.count; a++)
      if (regime->arrays.items[a] == array && (!worst || rise >= most)) {
        worst = regime;
        most = rise;
      }
  }
  return cache->line == distances->line ? worst : NULL;
}

static const char *cause_text(const fp_findings *findings, unsigned level, cause why,
                              bool with_reuse, fp_arena *arena)
{
  static const char *const kinds[] = {"first touches of", "lost reuses of", "set conflicts in"};
  array_list arrays = culprits(&findings->misses, level, why, arena);
  const char *text = fp_arena_printf(arena, "%s %s", kinds[why],
                                     fp_arrays_text(arrays.items, arrays.count, MOST_NAMED, arena));
  const fp_reuse_distances *distances = &findings->distances;
  double count = count_of(&findings->misses.prediction->caches[level].total, why);
  const fp_regime *regime = with_reuse && why == LOST_REUSE && arrays.count
                                ? regime_behind(distances, &findings->misses.machine->caches[level],
                                                arrays.items[0], count)
                                : NULL;
  if (!regime)
    return text;
  bool has_others = fp_terms_at(regime->rise, &distances->scales.known) < 0.75 * count;
  return fp_arena_printf(
      arena, "%s (%s%s, %s%s apart)", text, has_others ? "partly " : "",
      fp_carrier_text(regime, arena), regime->short_share < 1 ? "up to " : "",
      fp_bytes_text(arena, fp_terms_at(regime->distance, &distances->scales.known)));
}

/* Return the commonest cause among those without a bit in "told". */
static cause commonest(const fp_counts *counts, unsigned told)
{
  cause best = CAUSES;
  for (cause why = FIRST_TOUCH; why < CAUSES; why++)
    if (!(told >> why & 1) && (best == CAUSES || count_of(counts, why) > count_of(counts, best)))
      best = why;
  return best;
}

static const char *causes_text(const fp_findings *findings, unsigned level, fp_arena *arena)
{
  const fp_counts *total = &findings->misses.prediction->caches[level].total;
  const char *text = "";
  unsigned told = 0;
  for (cause why = commonest(total, 0); why != CAUSES && share_of(total, why) >= least_share;
       why = commonest(total, told)) {
    text =
        fp_arena_printf(arena, "%s%s%.0f%% %s", text, told ? "; " : ": ",
                        100 * share_of(total, why), cause_text(findings, level, why, true, arena));
    told |= 1U << why;
  }
  return text;
}

const char *fp_main_cause(const fp_findings *findings, fp_arena *arena)
{
  if (!findings->misses.prediction)
    return "no miss counts";
  unsigned level = fp_costliest_level(&findings->misses);
  const fp_counts *total = &findings->misses.prediction->caches[level].total;
  return total->misses ? cause_text(findings, level, commonest(total, 0), false, arena) : NULL;
}

static void print_counts(const fp_findings *findings, fp_arena *arena, fp_text *text)
{
  const fp_miss_report *misses = &findings->misses;
  const char *before = "";
  for (unsigned level = 0; level < misses->machine->cache_count; level++) {
    const fp_counts *total = &misses->prediction->caches[level].total;
    const char *causes = causes_text(findings, level, arena);
    fp_text_printf(text, "  %s %s in %s%s\n", fp_figure_text(arena, total->misses, total->is_exact),
                   total->misses == 1 ? "miss" : "misses", misses->machine->caches[level].name,
                   *causes && strcmp(causes, before) == 0 ? ": likewise" : causes);
    before = causes;
  }
}

static void print_formulas(const fp_findings *findings, fp_arena *arena, fp_text *text)
{
  const fp_reuse_distances *distances = &findings->distances;
  size_t count = distances->regimes.count;
  if (!count)
    return;
  const fp_regime *regimes = distances->regimes.items;
  fp_text_printf(text, "  misses: about %s first touches",
                 fp_distance_text(distances, regimes[0].misses, arena));
  if (count > 1)
    fp_text_printf(text, "; about %s in all at worst\n",
                   fp_distance_text(distances, regimes[count - 1].misses, arena));
  else
    fp_text_printf(text, ", and few others\n");
}

void fp_print_opening(const fp_findings *findings, fp_text *text)
{
  fp_arena arena = {0};
  const fp_miss_report *misses = &findings->misses;
  fp_print_region_heading(misses->region, text);
  const char *unmet =
      misses->prediction ? NULL : fp_region_unmet_assumption(misses->region, &arena);
  if (unmet)
    fp_text_printf(text, "  the formulas below are for other sizes: %s\n", unmet);
  else if (misses->prediction)
    print_counts(findings, &arena, text);
  else
    print_formulas(findings, &arena, text);
  if (!unmet)
    fp_print_next_cliff(&findings->distances, misses->machine, text);
  if (findings->stream_share >= 0.5)
    fp_text_printf(text,
                   "  on hardware: %.0f%% of %s's misses are in streams that a prefetcher hides: "
                   "traffic, not stalls\n",
                   100 * fmin(1, findings->stream_share),
                   misses->machine->caches[fp_costliest_level(misses)].name);
  text->failed |= arena.failed;
  fp_arena_clear(&arena);
}
