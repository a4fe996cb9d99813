#include "report/sharing.h"

#include "report/level.h"

#include <math.h>

json_t *fp_json_estimate(fp_approximation estimate, bool is_count)
{
  return json_pack(
      "{so so sb}", "value",
      is_count ? fp_json_count((fp_wide)round(estimate.value)) : json_real(estimate.value), "error",
      is_count ? fp_json_count((fp_wide)ceil(estimate.error)) : json_real(estimate.error), "exact",
      false);
}

json_t *fp_json_workload(fp_json_writer *writer, const fp_workload *workload)
{
  json_t *object = workload->origin ? fp_json_region(workload->origin) : json_object();
  json_t *notes = json_array();
  for (size_t i = 0; i < workload->notes.count; i++)
    fp_json_append(writer, notes, fp_json_text(workload->notes.items[i]));
  fp_json_put(writer, object, "name", fp_json_text(workload->name));
  fp_json_put(writer, object, "accesses", fp_json_count((fp_wide)workload->conflicts.accesses));
  fp_json_put(writer, object, "notes", notes);
  return object;
}

json_t *fp_json_study(fp_json_writer *writer, const fp_sharing_study *study)
{
  json_t *document =
      fp_json_document(json_array(), NULL, study->skipped.items, study->skipped.count);
  json_object_del(document, "regions");
  fp_json_put(writer, document, "cache", fp_json_level(&study->machine, study->level));
  return document;
}

json_t *fp_json_conclude(fp_json_writer *writer, json_t *document, bool is_done, fp_error *error)
{
  if (fp_json_finish(writer) && is_done)
    return document;
  json_decref(document);
  fp_fail_memory(error); /* unless a cause was given */
  return NULL;
}

const char *fp_estimate_text(const json_t *object, const char *key, fp_number_style *style,
                             fp_arena *arena)
{
  const json_t *estimate = json_object_get(object, key);
  const char *text =
      fp_arena_printf(arena, "~%s +/- %s", style(fp_number_field(estimate, "value"), arena),
                      style(fp_number_field(estimate, "error"), arena));
  if (!json_object_get(estimate, "simulated"))
    return text;
  return fp_arena_printf(arena, "%s (simulated %s)", text,
                         style(fp_number_field(estimate, "simulated"), arena));
}

void fp_print_notes(fp_sheet *sheet, const json_t *workload, const char *about)
{
  for (size_t i = 0; i < fp_length_field(workload, "notes"); i++)
    fp_sheet_say(sheet, "note: %s%s%s", about, *about ? ": " : "",
                 json_string_value(fp_item(workload, "notes", i)));
}

const char *fp_names_text(const json_t *names, fp_arena *arena)
{
  const char *text = "";
  for (size_t i = 0; i < json_array_size(names); i++)
    text = fp_arena_printf(arena, "%s%s%s", text, i ? ", " : "",
                           json_string_value(json_array_get(names, i)));
  return text;
}

char *fp_sharing_report(const fp_sharing_study *study, json_t *document, fp_sharing_printer *print)
{
  if (study->options->format == FP_FORMAT_JSON)
    return fp_json_dump(json_incref(document));
  fp_sheet sheet = {.is_html = study->options->format == FP_FORMAT_HTML};
  fp_arena *arena = &sheet.page.arena;
  print(&sheet, document, fp_level_text(arena, &study->machine, study->level));
  for (size_t i = 0; i < fp_length_field(document, "skipped"); i++) {
    const json_t *loop = fp_item(document, "skipped", i);
    fp_sheet_section(&sheet,
                     fp_arena_printf(arena, "%s: skipped a loop in %s: %s",
                                     fp_place_text(loop, arena), fp_string_field(loop, "function"),
                                     fp_string_field(loop, "reason")));
    fp_sheet_say(&sheet, "hint: %s", fp_string_field(loop, "hint"));
  }
  return fp_sheet_finish(&sheet);
}
