#include "driver/findings.h"

#include "driver/streams.h"
#include "model/regimes/distances.h"
#include "model/reuse/sizes.h"

/* With no more than these, the whole report takes a few screens. */
enum { FEW_REGIONS = 4, FEW_REFERENCES = 80, FEW_LOOPS = 24 };

bool fp_needs_abridging(fp_region *const *regions, size_t count, const fp_options *options)
{
  if (options->details || options->pairs || options->tiles || options->curves || options->time ||
      options->threads)
    return false;
  size_t references = 0;
  size_t loops = 0;
  for (size_t i = 0; i < count; i++) {
    references += regions[i]->references.count;
    loops += regions[i]->loops.count;
  }
  return count > FEW_REGIONS || references > FEW_REFERENCES || loops > FEW_LOOPS;
}

enum { MANY_MISSES = 4096 };

/* The share of the level's misses that the statement's streams make, unless it is negligible. */
static double stream_share(const fp_miss_report *misses, unsigned level,
                           const fp_statement *statement)
{
  const fp_cache_prediction *counts = &misses->prediction->caches[level];
  const fp_reference_list *references = &statement->references;
  double own = 0;
  for (size_t r = 0; r < references->count; r++)
    own += (double)counts->references[references->items[r]->index].misses;
  if (200 * own < (double)counts->total.misses)
    return 0;
  fp_arena arena = {0};
  const bool *streams =
      fp_find_streams(misses->region, statement, misses->machine->caches[level].line, &arena);
  double streamed = 0;
  for (size_t r = 0; streams && r < references->count; r++)
    streamed += streams[r] ? (double)counts->references[references->items[r]->index].misses : 0;
  fp_arena_clear(&arena);
  return streamed / (double)counts->total.misses;
}

static double total_stream_share(const fp_miss_report *misses)
{
  unsigned level = fp_costliest_level(misses);
  const fp_counts *total = &misses->prediction->caches[level].total;
  /* Fetching early does not help a line that a conflict evicts. */
  if (total->misses < MANY_MISSES || fp_has_many_conflicts(total))
    return 0;
  double share = 0;
  for (size_t s = 0; s < misses->region->statements.count; s++)
    share += stream_share(misses, level, misses->region->statements.items[s]);
  return share;
}

fp_time_report fp_time_report_make(const fp_miss_report *misses, const fp_options *options,
                                   fp_arena *arena)
{
  if (!fp_is_calibrated(misses->machine))
    return (fp_time_report){0};
  if (!misses->prediction)
    return (fp_time_report){.obstacle = "it needs the misses"};
  fp_error error = {0};
  const fp_time_prediction *prediction =
      fp_predict_time(misses->region, misses->machine, options->threads, arena, &error);
  return (fp_time_report){prediction,
                          prediction ? NULL : fp_arena_printf(arena, "%s", error.message)};
}

bool fp_findings_make(fp_findings *findings, const fp_region *region, const fp_machine *machine,
                      const fp_options *options, bool is_abridged)
{
  *findings = (fp_findings){.options = options, .is_abridged = is_abridged};
  fp_reuse_analysis *reuse = &findings->reuse;
  if (is_abridged) {
    /* Regimes need only the sizes. */
    *reuse = (fp_reuse_analysis){.region = region, .assumed = fp_assumed_sizes(region)};
    reuse->sizes = isl_set_intersect(isl_set_copy(reuse->assumed), isl_set_copy(region->context));
  } else if (!fp_analyze_reuse(reuse, region, options)) {
    return false;
  }
  findings->misses = fp_miss_report_make(region, machine, &reuse->arena);
  findings->misses.width = FP_REPORT_WIDTH;
  fp_find_reuse_distances(&findings->distances, reuse, machine);
  findings->stream_share = findings->misses.prediction ? total_stream_share(&findings->misses) : 0;
  return !reuse->arena.failed;
}

void fp_findings_clear(fp_findings *findings)
{
  fp_reuse_distances_clear(&findings->distances);
  fp_reuse_analysis_clear(&findings->reuse);
}
