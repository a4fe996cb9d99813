#include "report/analysis.h"

#include "region/difficulty.h"
#include "report/advice.h"
#include "report/cost.h"
#include "report/distances.h"
#include "report/document.h"
#include "report/function_text.h"
#include "report/html.h"
#include "report/json.h"
#include "report/layouts.h"
#include "report/page_data.h"
#include "report/prose.h"
#include "report/reuse.h"
#include "report/timing.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SKIPPED = 4 };

static bool add_analysis(json_t *object, const fp_miss_report *misses, const fp_options *options)
{
  fp_reuse_analysis reuse;
  fp_reuse_distances distances = {0};
  bool done = fp_analyze_reuse(&reuse, misses->region, options);
  if (done)
    fp_find_reuse_distances(&distances, &reuse, misses->machine);
  done = done && fp_json_add_reuse(object, &reuse, options) && fp_json_add_misses(object, misses) &&
         fp_json_add_time(object, misses, options) &&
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
    if (fp_is_cut_short(stage, unit->regions.items[i], unit))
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

static char *as_text(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                     bool with_advice)
{
  fp_text text = {0};
  fp_advice advice = {0};
  bool is_abridged = false;
  for (size_t next = 0; next < unit->regions.count && !text.failed;)
    is_abridged |= fp_print_function(unit, &next, machine, options, &advice, &text);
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
