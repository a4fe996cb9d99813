#include "report/html.h"

#include "report/level.h"
#include "report/markup.h"

#include <math.h>

/* Of a whole build, how many regions get a section. */
enum { MAX_SECTIONS = 20, OPEN_ROWS = 10 };

void fp_html_begin(fp_page *page, const char *subject)
{
  fp_html(page,
          "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<title>Footprint%s%s</title>\n<style>\n",
          *subject ? ": " : "", subject);
  fp_text_printf(&page->text, "%s", fp_html_style);
  fp_html(page, "</style></head><body>\n<h1>Footprint</h1>\n");
}

void fp_html_head(fp_page *page, const char *subject, const char *manner)
{
  fp_html_begin(page, subject);
  fp_html(page, "<p class=\"note\">%s for ", manner);
  for (unsigned level = 0; level < page->machine->level_count; level++)
    fp_html(page, "%s%s", level ? ", " : "", fp_level_text(&page->arena, page->machine, level));
  fp_html(page, ".");
}

char *fp_html_finish(fp_page *page)
{
  fp_html(page, "</body></html>\n");
  page->text.failed |= page->arena.failed;
  fp_arena_clear(&page->arena);
  return fp_text_finish(&page->text);
}

static void print_head(fp_page *page)
{
  const json_t *files = json_object_get(page->document, "files");
  const json_t *first = fp_item(page->document, "regions", 0);
  fp_html_head(page, files ? "" : fp_string_field(first, "file"), "Predicted");
  if (files)
    fp_html(page, " C files analysed: %.0f.", fp_number_field(files, "analysed"));
  fp_html(page, "</p>\n");
}

static double cycles_of(const json_t *region)
{
  return fp_number_field(json_object_get(region, "cost"), "cycles_estimate");
}

static void print_index_row(fp_page *page, size_t index, bool has_section, double most)
{
  const json_t *region = fp_item(page->document, "regions", index);
  const json_t *cost = json_object_get(region, "cost");
  if (has_section)
    fp_html(page, "<tr><td><a href=\"#region-%zu\">%s</a>", index + 1,
            fp_string_field(region, "function"));
  else
    fp_html(page, "<tr><td>%s", fp_string_field(region, "function"));
  fp_html(page, "<br><small>%s</small></td>", fp_place_text(region, &page->arena));
  if (json_object_get(cost, "unknown"))
    fp_html(page, "<td colspan=\"4\">unknown: %s</td>", fp_string_field(cost, "unknown"));
  else
    fp_html(page,
            "<td class=\"n\">~%s</td><td><span class=\"bar\" style=\"width:%.0fpx\"></span></td>"
            "<td class=\"n\">%.0f%%</td><td><code>%s</code></td>",
            fp_rough_text(cycles_of(region), &page->arena), 120 * cycles_of(region) / most,
            100 * fp_number_field(cost, "avoidable_share"),
            fp_string_field(cost, "worst_reference"));
  fp_html(page, "<td>%s</td></tr>\n", fp_sizes_text(region, &page->arena));
}

static void print_index(fp_page *page, size_t count, size_t sections)
{
  double most = 1;
  for (size_t i = 0; i < count; i++)
    most = fmax(most, cycles_of(fp_item(page->document, "regions", i)));
  fp_html(page, "<section id=\"regions\"><h2>Regions</h2>\n<table><tr><th>function</th>"
                "<th class=\"n\">cycles</th><th></th><th class=\"n\">avoidable</th>"
                "<th>worst reference</th><th>sizes</th></tr>\n");
  for (size_t i = 0; i < count; i++)
    print_index_row(page, i, i < sections, most);
  fp_html(
      page,
      "</table>\n<p class=\"note\">Cycles are a rough cost of one run; the avoidable share is due "
      "to capacity and conflict misses. ? marks a guessed size: give it with "
      "<code>--param</code>.%s</p></section>\n",
      sections < count ? " With --details, every region gets a section." : "");
}

static void print_region(fp_page *page, size_t index)
{
  const json_t *region = fp_item(page->document, "regions", index);
  fp_html(page, "<section id=\"region-%zu\"><h2>%s <small>%s</small></h2>\n", index + 1,
          fp_string_field(region, "function"), fp_place_text(region, &page->arena));
  if (json_object_get(region, "caches"))
    fp_html(page, "<p>%s</p>\n", fp_sizes_text(region, &page->arena));
  for (size_t i = 0; i < fp_length_field(region, "notes"); i++)
    fp_html(page, "<p class=\"note\">Note: %s</p>\n",
            json_string_value(fp_item(region, "notes", i)));
  fp_html_source(page, region);
  fp_html_misses(page, region);
  fp_html(page, "<div class=\"pair\">\n");
  fp_html_miss_ratio_chart(page, region);
  fp_html_size_chart(page, region);
  fp_html(page, "</div>\n");
  fp_html_time(page, region);
  fp_html_regimes(page, region);
  fp_html_reuses(page, region);
  fp_html_rewrites(page, region);
  fp_html(page, "</section>\n");
}

static void print_skipped(fp_page *page)
{
  size_t count = fp_length_field(page->document, "skipped");
  if (!count)
    return;
  fp_html(page,
          "<section id=\"skipped\"><h2>Skipped loops</h2><details%s><summary>%zu not "
          "modelled</summary>\n<table><tr><th>function</th><th>reason and hint</th></tr>\n",
          count <= OPEN_ROWS ? " open" : "", count);
  for (size_t i = 0; i < count; i++) {
    const json_t *loop = fp_item(page->document, "skipped", i);
    fp_html(page, "<tr><td>%s<br><small>%s</small></td><td>%s<br><small>%s</small></td></tr>\n",
            fp_string_field(loop, "function"), fp_place_text(loop, &page->arena),
            fp_string_field(loop, "reason"), fp_string_field(loop, "hint"));
  }
  fp_html(page, "</table></details></section>\n");
}

/* A section with one field of each item of a list. */
static void print_list(fp_page *page, const char *list, const char *field, const char *heading)
{
  if (!fp_length_field(page->document, list))
    return;
  fp_html(page, "<section id=\"%s\"><h2>%s</h2>\n", list, heading);
  for (size_t i = 0; i < fp_length_field(page->document, list); i++)
    fp_html(page, "<p>%s</p>\n", fp_string_field(fp_item(page->document, list, i), field));
  fp_html(page, "</section>\n");
}

char *fp_html_page(const json_t *document, const fp_machine *machine, const fp_options *options)
{
  if (!document)
    return NULL;
  fp_page page = {.document = document, .machine = machine};
  size_t count = fp_length_field(document, "regions");
  bool is_cut = json_object_get(document, "files") && !options->details && count > MAX_SECTIONS;
  size_t sections = is_cut ? MAX_SECTIONS : count;
  print_head(&page);
  if (count > 1)
    print_index(&page, count, sections);
  else if (!count && !fp_length_field(document, "skipped"))
    fp_html(&page, "<section>No loops over arrays were found.</section>\n");
  for (size_t i = 0; i < sections; i++)
    print_region(&page, i);
  print_list(&page, "layouts", "explanation", "Layouts");
  print_skipped(&page);
  print_list(&page, "failed", "error", "Files that failed");
  return fp_html_finish(&page);
}
