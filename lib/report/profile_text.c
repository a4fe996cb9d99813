#include "report/advice.h"
#include "report/profile.h"
#include "report/sheet.h"

#include <string.h>

enum { LONGEST_COMMAND = 200 };

void fp_print_titled_table(fp_titled_table table, fp_text *text)
{
  if (!table.columns.rows.count)
    return;
  fp_text_printf(text, "\n  %s\n", table.title);
  fp_columns_print(&table.columns, 4, text);
}

static void print_findings(fp_profile_report *r, fp_text *text)
{
  fp_text_printf(text, "\n  Misses in this run\n");
  fp_print_miss_summary(&r->misses, text);
  fp_print_titled_table(fp_line_table(r), text);
  fp_print_titled_table(fp_object_table(r), text);
  fp_print_titled_table(fp_crossing_table(r), text);
  fp_print_titled_table(fp_false_sharing_table(r), text);
  fp_print_titled_table(fp_affinity_table(r), text);
  fp_print_miss_details(&r->misses, r->options, text);
  if (r->options->curves) {
    fp_print_titled_table(fp_time_table(r), text);
    fp_print_titled_table(fp_write_table(r), text);
  }
}

char *fp_profile_as_text(fp_profile_report *r)
{
  fp_text text = {0};
  const char *command = r->profile->command;
  fp_text_printf(&text, "%s: profile of %s\n  %s\n", r->path,
                 fp_brief_text(&r->arena, command, strlen(command), LONGEST_COMMAND),
                 fp_run_text(r));
  for (size_t i = 0; i < r->notes.count; i++)
    fp_print_wrapped(&text, "  note: ", r->notes.items[i]);
  if (r->counts.accesses)
    print_findings(r, &text);
  fp_text_printf(&text, "\n" FP_ADVICE_HEADING "\n");
  for (size_t i = 0; i < r->steps.count; i++) {
    const fp_next_step *step = &r->steps.items[i];
    const char *share = step->share > 0
                            ? fp_arena_printf(&r->arena, " (%.0f%% of the cost)", 100 * step->share)
                            : "";
    fp_print_wrapped(&text, "  - ", fp_arena_printf(&r->arena, "%s%s", step->text, share));
    if (step->command)
      fp_text_printf(&text, "    %s\n", step->command);
  }
  return fp_text_finish(&text);
}
