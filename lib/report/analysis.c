#include "report/analysis.h"

#include "region/difficulty.h"
#include "report/advice.h"
#include "report/cost.h"
#include "report/distances.h"
#include "report/document.h"
#include "report/html.h"
#include "report/json.h"
#include "report/layouts.h"
#include "report/page_data.h"
#include "report/prose.h"
#include "report/reuse.h"
#include "report/timing.h"

#include <stdlib.h>

/* Return a view of "unit" whose list of skipped loops can grow, in an arena of its own. */
static fp_unit view_of(const fp_unit *unit)
{
  fp_unit view = *unit;
  view.arena = (fp_arena){0};
  view.skipped.items = NULL;
  view.skipped.count = view.skipped.capacity = 0;
  for (size_t i = 0; i < unit->skipped.count; i++)
    FP_PUSH(&view.arena, view.skipped, unit->skipped.items[i]);
  return view;
}

/* End the stage. If it was cut short, the region joins the skipped loops. */
static bool is_cut_short(fp_stage stage, const fp_region *region, fp_unit *view)
{
  const char *excess = fp_stage_end(stage).reason;
  if (excess)
    FP_PUSH(&view->arena, view->skipped,
            (fp_skipped){region->function, region->file, region->position, excess, FP_STAGE_HINT});
  return excess != NULL;
}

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

json_t *fp_analysis_document(const fp_unit *unit, const fp_machine *machine,
                             const fp_options *options, bool with_costs)
{
  json_t *regions = json_array();
  fp_unit view = view_of(unit);
  bool done = true;
  for (size_t i = 0; done && i < unit->regions.count; i++) {
    fp_arena arena = {0};
    fp_stage stage = fp_region_stage(unit->regions.items[i], options);
    fp_miss_report misses = fp_miss_report_make(unit->regions.items[i], machine, &arena);
    json_t *object = fp_json_region(misses.region);
    done = (options->format == FP_FORMAT_TEXT || add_analysis(object, &misses, options)) &&
           (!with_costs || fp_json_add_cost(object, &misses));
    if (is_cut_short(stage, unit->regions.items[i], &view))
      done = true;
    else
      done &= json_array_append(regions, object) == 0 && !arena.failed;
    json_decref(object);
    fp_arena_clear(&arena);
  }
  json_t *document = NULL;
  if (done && !view.arena.failed)
    document =
        fp_json_document(regions, fp_json_layouts(unit, machine, options->format == FP_FORMAT_HTML),
                         view.skipped.items, view.skipped.count);
  else
    json_decref(regions);
  fp_arena_clear(&view.arena);
  return document;
}

char *fp_render_document(json_t *document, const fp_machine *machine, const fp_options *options)
{
  return options->format == FP_FORMAT_HTML ? fp_html_page(document, machine, options)
                                           : fp_json_dump(json_incref(document));
}

static void print_region(const fp_region *region, const fp_machine *machine,
                         const fp_options *options, fp_advice *advice, fp_text *text)
{
  fp_reuse_analysis reuse;
  text->failed |= !fp_analyze_reuse(&reuse, region, options);
  if (!text->failed) {
    fp_miss_report misses = fp_miss_report_make(region, machine, &reuse.arena);
    fp_reuse_distances distances;
    fp_find_reuse_distances(&distances, &reuse, machine);
    fp_print_region_heading(region, text);
    fp_print_reuse(&reuse, &distances, machine, options, text);
    fp_print_misses(&misses, options, text);
    fp_print_regimes(&distances, machine, text);
    fp_reuse_distances_clear(&distances);
    fp_print_time(&misses, options, text);
    fp_text_printf(text, "\n");
    fp_advice_note(advice, &misses);
  }
  fp_reuse_analysis_clear(&reuse);
}

static char *as_text(const fp_unit *unit, const fp_machine *machine, const fp_options *options,
                     bool with_advice)
{
  fp_text text = {0};
  fp_advice advice = {0};
  fp_unit view = view_of(unit);
  for (size_t i = 0; i < unit->regions.count && !text.failed; i++) {
    const fp_region *region = unit->regions.items[i];
    fp_text own = {0};
    fp_advice before = advice;
    fp_stage stage = fp_region_stage(region, options);
    print_region(region, machine, options, &advice, &own);
    if (is_cut_short(stage, region, &view)) {
      advice = before;
      free(fp_text_finish(&own));
    } else {
      fp_text_adopt(&text, fp_text_finish(&own));
    }
  }
  if (unit->regions.count || unit->skipped.count)
    fp_print_skipped(view.skipped.items, view.skipped.count, &text);
  else
    fp_text_printf(&text, "no loops over arrays were found\n");
  fp_print_layouts(unit, machine, &text);
  if (with_advice)
    fp_print_advice(&advice, &view, &text);
  text.failed |= view.arena.failed;
  fp_arena_clear(&view.arena);
  return fp_text_finish(&text);
}

static char *report(const fp_unit *unit, const fp_machine *machine, const fp_options *options,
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

char *fp_report_analysis(const fp_unit *unit, const fp_machine *machine, const fp_options *options,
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

char *fp_report_with_advice(const fp_unit *unit, const fp_machine *machine,
                            const fp_options *options, fp_error *error)
{
  return report(unit, machine, options, true, error);
}
