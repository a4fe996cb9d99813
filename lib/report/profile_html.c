#include "report/advice.h"
#include "report/profile.h"
#include "report/sheet.h"

void fp_html_titled_table(fp_page *page, fp_titled_table table)
{
  if (!table.columns.rows.count)
    return;
  fp_html(page, "<h3>%s</h3>\n", table.title);
  fp_html_table(page, &table.columns);
}

static void print_steps(fp_page *page, const fp_profile_report *r)
{
  fp_html(page, "<section id=\"advice\"><h2>" FP_ADVICE_HEADING "</h2>\n");
  for (size_t i = 0; i < r->steps.count; i++) {
    const fp_next_step *step = &r->steps.items[i];
    fp_html(page, "<p>%s", step->text);
    if (step->share > 0)
      fp_html(page, " <small>%.0f%% of the cost</small>", 100 * step->share);
    fp_html(page, "</p>\n");
    if (step->command)
      fp_html(page, "<pre>%s</pre>\n", step->command);
  }
  fp_html(page, "</section>\n");
}

static void print_misses(fp_page *page, fp_profile_report *r)
{
  fp_html(page, "<section id=\"misses\"><h2>Where the misses are</h2>\n");
  fp_html_costly_lines(page, page->document);
  fp_html_misses(page, page->document);
  fp_html_titled_table(
      page, (fp_titled_table){"Critical references", fp_ranking_table(&r->misses, &r->arena)});
  fp_html_titled_table(page, fp_line_table(r));
  fp_html_titled_table(page, fp_object_table(r));
  fp_html_titled_table(page, fp_crossing_table(r));
  fp_html_titled_table(page, fp_false_sharing_table(r));
  fp_html_titled_table(page, fp_affinity_table(r));
  for (unsigned level = 0; r->options->details && level < r->machine.cache_count; level++)
    fp_html_titled_table(page,
                         (fp_titled_table){fp_arena_printf(&r->arena, "%s by array and reference",
                                                           r->machine.caches[level].name),
                                           fp_detail_table(&r->misses, level, &r->arena)});
  fp_html(page, "<p class=\"note\">Cost is the share of the time that all misses take, each "
                "level's weighted by the latency of the next.</p></section>\n");
}

static void print_charts(fp_page *page)
{
  const json_t *locality = json_object_get(page->document, "locality");
  double line = fp_number_field(locality, "line_bytes");
  const fp_plot plots[] = {{.heading = "Reuse distances",
                            .list = "reuse_distance_histogram",
                            .from = "min_distance",
                            .x = "max_distance",
                            .y = "reuses",
                            .x_title = "distance",
                            .x_bytes = line},
                           {.heading = "Reuse times",
                            .list = "reuse_time_histogram",
                            .from = "min_time",
                            .x = "max_time",
                            .y = "reuses",
                            .x_title = "accesses between two uses of a line"},
                           {.heading = "Mean footprint of a window",
                            .list = "footprint_function",
                            .x = "window",
                            .y = "lines_estimate",
                            .x_title = "accesses in the window",
                            .y_bytes = line},
                           {.heading = "Fill time in accesses",
                            .list = "miss_ratio_curve",
                            .x = "bytes",
                            .y = "fill_time_estimate",
                            .x_title = "cache size",
                            .x_bytes = 1},
                           {.heading = "Write-backs against cache size",
                            .list = "write_reuse_distance_histogram",
                            .x = "max_distance",
                            .y = "write_backs",
                            .x_title = "cache size",
                            .x_bytes = line}};
  fp_html(page, "<section id=\"locality\"><h2>Every cache size</h2>\n<div class=\"pair\">\n");
  fp_html_miss_ratio_chart(page, page->document);
  for (size_t i = 0; i < FP_LENGTH(plots); i++)
    fp_html_plot(page, locality, &plots[i]);
  fp_html(page, "</div></section>\n");
}

char *fp_profile_as_html(fp_profile_report *r, const json_t *document)
{
  fp_page page = {.document = document, .machine = &r->machine};
  const char *command = fp_string_field(document, "command");
  fp_html_head(&page, command, "Counted");
  fp_html(&page, "</p>\n<p>Profile of <code>%s</code>: %s.</p>\n", command, fp_run_text(r));
  for (size_t i = 0; i < r->notes.count; i++)
    fp_html(&page, "<p class=\"note\">Note: %s.</p>\n", r->notes.items[i]);
  print_steps(&page, r);
  if (r->counts.accesses) {
    print_misses(&page, r);
    print_charts(&page);
  }
  return fp_html_finish(&page);
}
