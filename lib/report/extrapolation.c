#include "report/extrapolation.h"

#include "report/level.h"
#include "report/markup.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 8, LONGEST_TEXT = 36 };

static const char *reference_label(fp_extrapolation_report *r,
                                   const fp_expected_reference *reference)
{
  const fp_access_site *site = reference->site;
  const char *kind = site->is_write ? "write" : "read", *file = basename(site->place.file);
  if (!site->place.line)
    return fp_arena_printf(&r->arena, "%s (%s)", fp_site_text(r, site), kind);
  const char *object = reference->object ? reference->object->name : "";
  if (*object && strncmp(fp_site_text(r, site), object, strlen(object)) != 0)
    kind = fp_arena_printf(&r->arena, "%s of %s", kind,
                           fp_brief_text(&r->arena, object, strlen(object), LONGEST_TEXT));
  return fp_arena_printf(&r->arena, "%s (%s, %s:%u)", fp_site_text(r, site), kind,
                         fp_brief_text(&r->arena, file, strlen(file), LONGEST_TEXT),
                         site->place.line);
}

static const char *about(fp_extrapolation_report *r, double count)
{
  return fp_figure_text(&r->arena, (fp_wide)round(count), false);
}

static const char *error_text(fp_extrapolation_report *r, double error, double count)
{
  return fp_arena_printf(&r->arena, "+-%.0f%%", ceil(100 * error / fmax(1, count)));
}

static const char *check_text(fp_extrapolation_report *r, const fp_expectation *estimate,
                              unsigned level)
{
  return fp_arena_printf(&r->arena, "%+.1f%%",
                         round(1000 * fp_check_error(estimate, level)) / 10 + 0);
}

static const char *size_text(fp_extrapolation_report *r, double size)
{
  return r->result->runs.name ? fp_arena_printf(&r->arena, "%.0f", size)
                              : fp_bytes_text(&r->arena, size);
}

static const char *size_name(const fp_extrapolation_report *r)
{
  return r->result->runs.name ? r->result->runs.name : "data";
}

static const char *heading(fp_extrapolation_report *r)
{
  const fp_runs *runs = &r->result->runs;
  const char *text = fp_arena_printf(&r->arena, "Estimate for %s = %s, from runs at ", size_name(r),
                                     size_text(r, runs->target));
  for (unsigned k = 0; k < runs->count; k++) {
    const char *joint = k + 1 < runs->count ? ", " : " and ";
    text = fp_arena_printf(&r->arena, "%s%s%s", text, k ? joint : "",
                           size_text(r, runs->items[k].size));
  }
  return text;
}

static const char *extent(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  const fp_expectation *total = &result->total;
  double largest = fp_data_bytes(result->runs.items[fp_last_run(result->runs.count)].profile);
  return fp_arena_printf(
      &r->arena, "%s accesses (%s) to about %s, %.3g times the largest run's data",
      about(r, total->accesses), error_text(r, total->accesses_error, total->accesses),
      fp_bytes_text(&r->arena, result->data_bytes), result->data_bytes / largest);
}

static fp_titled_table level_table(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  bool has_threads = result->runs.items[fp_last_run(result->runs.count)].profile->threads > 1;
  fp_titled_table table = {"Misses", {&r->arena, "lrlrrrrrr", {0}}};
  FP_COLUMNS_ROW(&table.columns, "cache", "misses", NULL, "ratio", "compulsory", "capacity",
                 "conflict", has_threads ? "invalidation" : NULL, "write-backs");
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    fp_counts c = fp_expected_counts(&result->total, level);
    FP_COLUMNS_ROW(
        &table.columns, fp_level_text(&r->arena, &result->machine, level),
        about(r, (double)c.misses), error_text(r, (double)c.miss_error, (double)c.misses),
        fp_arena_printf(&r->arena, "%.3g%%", 100 * (double)c.misses / fmax(1, (double)c.accesses)),
        about(r, (double)c.compulsory), about(r, (double)c.capacity), about(r, (double)c.conflict),
        has_threads ? about(r, (double)(c.truly_shared + c.falsely_shared)) : NULL,
        about(r, (double)c.write_backs));
  }
  return table;
}

/* The laws of the bands with the most reuses beyond the first cache, or else the longest. */
static const char *distances_text(fp_extrapolation_report *r, const fp_forecast *forecast)
{
  const fp_reuse_band *main_band = forecast->bands.items;
  double lines = (double)fp_cache_lines(r->result->machine.caches);
  for (size_t i = 1; i < forecast->bands.count; i++)
    if (forecast->bands.items[i].distance.value > lines &&
        forecast->bands.items[i].count > main_band->count)
      main_band = &forecast->bands.items[i];
  if (!main_band)
    return NULL;
  return fp_arena_printf(&r->arena, "%s at distance %s", fp_law_text(r, main_band->law),
                         fp_law_text(r, main_band->distance.law));
}

static bool matters(const fp_extrapolation *result, const fp_expectation *estimate)
{
  for (unsigned level = 0; level < result->machine.cache_count; level++)
    if (estimate->caches[level].misses >= 0.02 * result->total.caches[level].misses)
      return true;
  return false;
}

/* Three columns, and then one of "what" for each cache. */
static void add_headings(fp_extrapolation_report *r, fp_titled_table *table, fp_text_row row,
                         const char *what)
{
  const fp_machine *machine = &r->result->machine;
  for (unsigned level = 0; level < machine->cache_count; level++)
    row.cells[3 + level] = fp_arena_printf(&r->arena, "%s %s", machine->caches[level].name, what);
  FP_PUSH(&r->arena, table->columns.rows, row);
}

static fp_titled_table reference_table(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  fp_titled_table table = {"How the references grow", {&r->arena, "lllrrrrrrrr", {0}}};
  add_headings(r, &table, (fp_text_row){{"reference", "accesses", "long reuses"}}, "misses");
  for (size_t i = 0; i < result->references.count; i++) {
    const fp_expected_reference *reference = &result->references.items[i];
    if (!r->options->details &&
        (table.columns.rows.count > MOST_ROWS || !matters(result, &reference->estimate)))
      continue;
    fp_text_row row = {{reference_label(r, reference), fp_law_text(r, reference->forecast.all.law),
                        distances_text(r, &reference->forecast)}};
    for (unsigned level = 0; level < result->machine.cache_count; level++)
      row.cells[3 + level] = about(r, reference->estimate.caches[level].misses);
    FP_PUSH(&r->arena, table.columns.rows, row);
  }
  return table;
}

static fp_titled_table check_table(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  const char *title = fp_arena_printf(
      &r->arena, "Fit: the run at %s = %s, predicted from the smaller ones", size_name(r),
      size_text(r, result->runs.items[fp_last_run(result->runs.count)].size));
  fp_titled_table table = {title, {&r->arena, "lrrr", {0}}};
  FP_COLUMNS_ROW(&table.columns, "cache", "measured", "predicted", "error");
  for (unsigned level = 0; level < result->machine.cache_count; level++) {
    const fp_check *check = &result->total.checks[level];
    FP_COLUMNS_ROW(&table.columns, result->machine.caches[level].name,
                   fp_figure_text(&r->arena, (fp_wide)check->measured, check->is_exact),
                   about(r, check->predicted), check_text(r, &result->total, level));
  }
  return table;
}

static fp_titled_table doubt_table(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  fp_titled_table table = {"References that fit badly", {&r->arena, "lrrrrrrrrrr", {0}}};
  add_headings(r, &table, (fp_text_row){{"reference", "runs", "misfit"}}, "error");
  for (size_t i = 0; i < result->references.count; i++) {
    const fp_expected_reference *reference = &result->references.items[i];
    if (!reference->fits_badly || (table.columns.rows.count > MOST_ROWS && !r->options->details))
      continue;
    fp_text_row row = {{reference_label(r, reference),
                        fp_arena_printf(&r->arena, "%u", reference->runs),
                        fp_arena_printf(&r->arena, "%.1f%%", 100 * reference->misfit)}};
    for (unsigned level = 0; level < result->machine.cache_count; level++)
      row.cells[3 + level] = fp_arena_printf(
          &r->arena, "+-%s", fp_rough_text(reference->estimate.caches[level].error, &r->arena));
    FP_PUSH(&r->arena, table.columns.rows, row);
  }
  if (table.columns.rows.count == 1)
    table.columns.rows.count = 0;
  return table;
}

static fp_titled_table size_table(fp_extrapolation_report *r)
{
  const fp_extrapolation *result = r->result;
  fp_titled_table table = {"Estimated miss ratios by size", {&r->arena, "rrrrrrrrr", {0}}};
  fp_text_row row = {{size_name(r)}};
  for (unsigned level = 0; level < result->machine.cache_count; level++)
    row.cells[1 + level] = result->machine.caches[level].name;
  for (size_t i = 0; r->options->curves && i < result->size_curve.count; i++) {
    const fp_size_point *point = &result->size_curve.items[i];
    if (!i)
      FP_PUSH(&r->arena, table.columns.rows, row);
    row.cells[0] = size_text(r, point->size);
    for (unsigned level = 0; level < result->machine.cache_count; level++)
      row.cells[1 + level] = fp_arena_printf(&r->arena, "%.3g%%",
                                             100 * point->misses[level] / fmax(1, point->accesses));
    FP_PUSH(&r->arena, table.columns.rows, row);
  }
  return table;
}

static char *as_text(fp_extrapolation_report *r)
{
  fp_text text = {0};
  fp_text_printf(&text, "%s\n  %s\n", heading(r), extent(r));
  for (size_t i = 0; i < r->result->notes.count; i++)
    fp_text_printf(&text, "  note: %s\n", r->result->notes.items[i]);
  fp_titled_table tables[] = {level_table(r), reference_table(r), check_table(r), doubt_table(r),
                              size_table(r)};
  for (size_t i = 0; i < FP_LENGTH(tables); i++)
    fp_print_titled_table(tables[i], &text);
  return fp_text_finish(&text);
}

static char *as_html(fp_extrapolation_report *r, const json_t *document)
{
  fp_page page = {.document = document, .machine = &r->result->machine};
  fp_html_head(&page, heading(r), "Extrapolated");
  fp_html(&page, "</p>\n<section><h2>%s</h2>\n<p>%s.</p>\n", heading(r), extent(r));
  for (size_t i = 0; i < r->result->notes.count; i++)
    fp_html(&page, "<p class=\"note\">Note: %s.</p>\n", r->result->notes.items[i]);
  fp_html_titled_table(&page, level_table(r));
  fp_html(&page, "<div class=\"pair\">\n");
  fp_html_miss_ratio_chart(&page, document);
  fp_html_size_chart(&page, document);
  fp_html(&page, "</div>\n");
  fp_titled_table tables[] = {reference_table(r), check_table(r), doubt_table(r), size_table(r)};
  for (size_t i = 0; i < FP_LENGTH(tables); i++)
    fp_html_titled_table(&page, tables[i]);
  fp_html(&page, "</section>\n");
  return fp_html_finish(&page);
}

char *fp_render_extrapolation(const fp_extrapolation *result, const fp_options *options)
{
  fp_extrapolation_report r = {.result = result, .options = options};
  char *text = NULL;
  if (options->format == FP_FORMAT_TEXT) {
    text = as_text(&r);
  } else if (options->format == FP_FORMAT_JSON) {
    text = fp_json_dump(fp_extrapolation_json(&r));
  } else {
    json_t *document = fp_extrapolation_json(&r);
    text = document ? as_html(&r, document) : NULL;
    json_decref(document);
  }
  if (r.arena.failed) {
    free(text);
    text = NULL;
  }
  fp_arena_clear(&r.arena);
  return text;
}
