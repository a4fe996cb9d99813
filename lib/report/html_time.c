/* A region's time and balance as tables, beside its roofline. */
#include "report/markup.h"
#include "report/timing.h"

static void print_run(fp_page *page, const json_t *run)
{
  fp_html(page, "<td class=\"n\">%s</td><td>%s</td>",
          fp_seconds_text(fp_number_field(run, "seconds"), &page->arena),
          fp_string_field(run, "bound"));
}

static void print_teams(fp_page *page, const json_t *time)
{
  fp_html(page,
          "<h3>Estimated time of a run</h3>\n<table class=\"time\"><tr><th class=\"n\">threads</th>"
          "<th class=\"n\">warm</th><th>limited by</th><th class=\"n\">cold</th><th>limited "
          "by</th></tr>\n");
  for (size_t i = 0; i < fp_length_field(time, "teams"); i++) {
    const json_t *team = fp_item(time, "teams", i);
    fp_html(page, "<tr><td class=\"n\">%.0f</td>", fp_number_field(team, "threads"));
    print_run(page, json_object_get(team, "warm"));
    print_run(page, json_object_get(team, "cold"));
    fp_html(page, "</tr>\n");
  }
  fp_html(page, "</table>\n<p class=\"note\">A warm run comes straight after another. A cold one "
                "starts with empty caches.</p>\n");
  for (size_t i = 0; i < fp_length_field(time, "teams"); i++) {
    const json_t *team = fp_item(time, "teams", i);
    const char *lines = fp_exchanges_text(team, &page->arena);
    if (*lines)
      fp_html(page, "<p class=\"note\">Lines that one of %.0f threads exchanges: %s.</p>\n",
              fp_number_field(team, "threads"), lines);
  }
  for (size_t i = 0; i < fp_length_field(time, "notes"); i++)
    fp_html(page, "<p class=\"note\">Note: %s</p>\n", json_string_value(fp_item(time, "notes", i)));
}

static void print_balance(fp_page *page, const json_t *time)
{
  fp_html(page,
          "<h3>Balance, in bytes for each flop</h3>\n<table><tr><th>level</th><th class=\"n\">"
          "the program needs</th><th class=\"n\">the machine supplies</th></tr>\n");
  for (size_t i = 0; i < fp_length_field(time, "balance"); i++) {
    const json_t *level = fp_item(time, "balance", i);
    fp_html(page, "<tr><td>%s</td><td class=\"n\">%.3g</td><td class=\"n\">%.3g</td></tr>\n",
            fp_string_field(level, "level"), fp_number_field(level, "program_bytes_per_flop"),
            fp_number_field(level, "machine_bytes_per_flop"));
  }
  fp_html(page, "</table>\n<p class=\"note\">%s</p>\n", fp_peak_text(time, &page->arena));
}

void fp_html_time(fp_page *page, const json_t *region)
{
  const json_t *time = json_object_get(region, "time");
  if (json_object_get(region, "no_time"))
    fp_html(page, "<p>No time: %s</p>\n", fp_string_field(region, "no_time"));
  if (!time)
    return;
  bool has_flops = fp_number_field(time, "flops") > 0;
  fp_html(page, "<div class=\"pair\"><div>\n");
  print_teams(page, time);
  if (has_flops)
    print_balance(page, time);
  fp_html(page, "</div>\n");
  if (has_flops)
    fp_html_roofline(page, time);
  fp_html(page, "</div>\n");
}
