#include "driver/analysis.h"

#include "driver/cost.h"
#include "driver/document.h"
#include "driver/findings.h"
#include "driver/layouts.h"
#include "model/regimes/distances.h"
#include "region/bind.h"
#include "region/difficulty.h"
#include "report/advice.h"
#include "report/distances.h"
#include "report/function_text.h"
#include "report/html.h"
#include "report/json.h"
#include "report/page_data.h"
#include "report/prose.h"
#include "report/reuse.h"

#include <stdlib.h>
#include <string.h>

/* End the stage. If it was cut short, the region joins the skipped loops. */
static bool is_cut_short(fp_stage stage, const fp_region *region, fp_unit *unit)
{
  fp_overrun overrun = fp_stage_end(stage);
  if (overrun.reason)
    fp_unit_add_skipped(unit, (fp_skipped){region->function, region->file, region->position,
                                           overrun.reason, FP_STAGE_HINT});
  if (overrun.warning)
    fp_unit_warn(unit, region->file, region->position, overrun.warning);
  return overrun.reason != NULL;
}

static bool add_analysis(json_t *object, const fp_miss_report *misses, const fp_options *options)
{
  fp_reuse_analysis reuse;
  fp_reuse_distances distances = {0};
  bool done = fp_analyze_reuse(&reuse, misses->region, options);
  if (done)
    fp_find_reuse_distances(&distances, &reuse, misses->machine);
  done = done && fp_json_add_reuse(object, &reuse, options) && fp_json_add_misses(object, misses);
  fp_time_report time =
      done ? fp_time_report_make(misses, options, &reuse.arena) : (fp_time_report){0};
  done = done && fp_json_add_time(object, &time, misses->machine) &&
         fp_json_add_distances(object, &distances, misses->machine);
  if (done && options->format == FP_FORMAT_HTML)
    done = fp_json_add_source(object, misses->region) &&
           fp_json_add_size_curves(object, &reuse, &distances, misses->machine);
  fp_reuse_distances_clear(&distances);
  fp_reuse_analysis_clear(&reuse);
  return done;
}

json_t *fp_analysis_document(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                             bool with_costs)
{
  json_t *regions = json_array();
  bool done = true;
  for (size_t i = 0; done && i < unit->regions.count; i++) {
    fp_arena arena = {0};
    fp_stage stage = fp_region_stage(unit->regions.items[i], options);
    fp_miss_report misses = fp_miss_report_make(unit->regions.items[i], machine, &arena);
    json_t *object = fp_json_region(misses.region);
    done = (options->format == FP_FORMAT_TEXT || add_analysis(object, &misses, options)) &&
           (!with_costs || fp_json_add_cost(object, &misses));
    if (is_cut_short(stage, unit->regions.items[i], unit))
      done = true;
    else
      done &= json_array_append(regions, object) == 0 && !arena.failed;
    json_decref(object);
    fp_arena_clear(&arena);
  }
  json_t *document = NULL;
  if (done && !unit->arena.failed)
    document =
        fp_json_document(regions, fp_json_layouts(unit, machine, options->format == FP_FORMAT_HTML),
                         unit->skipped.items, unit->skipped.count);
  else
    json_decref(regions);
  return document;
}

char *fp_render_document(json_t *document, const fp_machine *machine, const fp_options *options)
{
  return options->format == FP_FORMAT_HTML ? fp_html_page(document, machine, options)
                                           : fp_json_dump(json_incref(document));
}

enum { MOST_SKIPPED = 4 };

/* Of a function's many skipped loops, the first stand for the rest. */
static void print_some_skipped(const fp_unit *unit, fp_text *text)
{
  const fp_skipped *skipped = unit->skipped.items;
  for (size_t first = 0, end = 0; first < unit->skipped.count; first = end) {
    while (end < unit->skipped.count && strcmp(skipped[end].function, skipped[first].function) == 0)
      end++;
    size_t shown = end - first > MOST_SKIPPED + 1 ? MOST_SKIPPED : end - first;
    fp_print_skipped(&skipped[first], shown, text);
    if (first + shown < end)
      fp_text_printf(text, "  and %zu more loops in %s: --details lists them\n",
                     end - first - shown, skipped[first].function);
  }
}

/* Skipped loops and layouts have one line each, as a compiler's messages do. An abridged report is
 * only for reading, so there they are folded too. */
static void print_messages(fp_unit *unit, const fp_machine *machine, bool is_abridged,
                           fp_text *text)
{
  if (!is_abridged) {
    fp_print_skipped(unit->skipped.items, unit->skipped.count, text);
    fp_print_layouts(unit, machine, text);
    return;
  }
  fp_text own = {0};
  print_some_skipped(unit, &own);
  fp_print_layouts(unit, machine, &own);
  char *lines = fp_text_finish(&own);
  text->failed |= !lines;
  fp_print_folded(lines ? lines : "", FP_REPORT_WIDTH, text);
  free(lines);
}

static void note_for_advice(fp_advice *advice, const fp_miss_report *misses)
{
  if (!advice->unsized && fp_region_unknown_parameter(misses->region))
    advice->unsized = misses->region;
  if (!misses->prediction)
    return;
  advice->has_prediction = true;
  double bytes = (double)misses->prediction->caches[0].total.compulsory *
                 (double)misses->machine->caches[0].line;
  if (bytes > advice->bytes) {
    advice->largest = misses->region;
    advice->bytes = bytes;
  }
  double share = fp_avoidable_share(misses->prediction, misses->machine);
  double cycles = share * fp_cost_cycles(misses->prediction, misses->machine);
  if (share >= FP_SHARE_WORTH_A_LOOK && cycles > advice->cycles) {
    advice->costliest = misses->region;
    advice->cycles = cycles;
  }
}

static void add_region(fp_function_text *f, const fp_region *region, fp_unit *unit,
                       fp_advice *advice)
{
  fp_findings findings;
  fp_advice noted = *advice;
  fp_stage stage = fp_region_stage(region, f->options);
  size_t count = f->entries.count;
  bool had_failed = f->arena.failed;
  bool is_made = fp_findings_make(&findings, region, f->machine, f->options, f->is_abridged);
  if (is_made) {
    fp_time_report time = fp_time_report_make(&findings.misses, f->options, &f->arena);
    fp_add_region_text(f, &findings, &time);
    note_for_advice(&noted, &findings.misses);
  }
  fp_findings_clear(&findings);
  if (is_cut_short(stage, region, unit)) {
    f->entries.count = count;
    f->arena.failed = had_failed;
  } else {
    *advice = noted;
    f->arena.failed |= !is_made;
  }
}

static bool share_a_function(const fp_region *a, const fp_region *b)
{
  return strcmp(a->function, b->function) == 0 && strcmp(a->file, b->file) == 0;
}

/* Report on the function whose regions start at "*next", and move past them. Return whether the
 * report was abridged. */
static bool report_function(fp_unit *unit, size_t *next, const fp_machine *machine,
                            const fp_options *options, fp_advice *advice, fp_text *text)
{
  fp_region *const *regions = &unit->regions.items[*next];
  size_t count = 1;
  while (*next + count < unit->regions.count && share_a_function(regions[0], regions[count]))
    count++;
  *next += count;
  fp_function_text f = {.machine = machine,
                        .options = options,
                        .is_abridged = fp_needs_abridging(regions, count, options)};
  for (size_t i = 0; i < count && !f.arena.failed; i++)
    add_region(&f, regions[i], unit, advice);
  fp_print_function(&f, text);
  fp_arena_clear(&f.arena);
  return f.is_abridged;
}

static char *as_text(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                     bool with_advice)
{
  fp_text text = {0};
  fp_advice advice = {0};
  bool is_abridged = false;
  for (size_t next = 0; next < unit->regions.count && !text.failed;)
    is_abridged |= report_function(unit, &next, machine, options, &advice, &text);
  if (!unit->regions.count && !unit->skipped.count)
    fp_text_printf(&text, "no loops over arrays were found\n");
  print_messages(unit, machine, is_abridged, &text);
  if (with_advice)
    fp_print_advice(&advice, unit, &text);
  text.failed |= unit->arena.failed;
  return fp_text_finish(&text);
}

static char *report(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                    bool with_advice, fp_error *error)
{
  char *text = NULL;
  if (options->format == FP_FORMAT_TEXT) {
    text = as_text(unit, machine, options, with_advice);
  } else {
    json_t *document =
        fp_analysis_document(unit, machine, options, options->format == FP_FORMAT_HTML);
    text = fp_render_document(document, machine, options);
    json_decref(document);
  }
  if (!text)
    fp_fail_memory(error);
  return text;
}

char *fp_report_analysis(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                         fp_error *error)
{
  if (options->time || options->threads) {
    fp_fail(error, FP_BAD_USAGE, "time is predicted from C source: run 'footprint analyze --time'");
    return NULL;
  }
  /* Regions from IR do not show their divisions, their chains of scalars or their schedules. */
  fp_machine untimed = *machine;
  untimed.calibration.team_count = 0;
  return report(unit, &untimed, options, false, error);
}

char *fp_report_with_advice(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                            fp_error *error)
{
  return report(unit, machine, options, true, error);
}
