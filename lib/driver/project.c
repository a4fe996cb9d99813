#include "driver/project.h"

#include "driver/document.h"
#include "report/fields.h"
#include "report/json.h"

#include <stdlib.h>

void fp_project_add(fp_project *project, const char *path, const json_t *document,
                    const char *failure)
{
  static const char *const lists[] = {"regions", "skipped", "layouts"};
  if (!project->document) {
    project->document = fp_json_document(json_array(), json_array(), NULL, 0);
    json_object_set_new(project->document, "failed", json_array());
  }
  if (failure) {
    json_t *entry =
        json_pack("{so so}", "file", fp_json_text(path), "error", fp_json_text(failure));
    project->failed |=
        json_array_append_new(json_object_get(project->document, "failed"), entry) != 0;
    return;
  }
  project->analysed++;
  for (size_t i = 0; i < FP_LENGTH(lists); i++)
    project->failed |= json_array_extend(json_object_get(project->document, lists[i]),
                                         json_object_get(document, lists[i])) != 0;
}

static double cycles_of(const json_t *regions, size_t index)
{
  return fp_number_field(json_object_get(json_array_get(regions, index), "cost"),
                         "cycles_estimate");
}

static int by_cost(const void *first, const void *second, void *regions)
{
  size_t a = *(const size_t *)first;
  size_t b = *(const size_t *)second;
  if (cycles_of(regions, a) != cycles_of(regions, b))
    return cycles_of(regions, a) > cycles_of(regions, b) ? -1 : 1;
  return a < b ? -1 : 1;
}

static bool rank(json_t *document)
{
  fp_json_writer w = {0};
  json_t *regions = json_object_get(document, "regions");
  size_t count = json_array_size(regions);
  size_t *order = FP_NEW_ARRAY(&w.arena, size_t, count + 1);
  for (size_t i = 0; order && i < count; i++)
    order[i] = i;
  if (order)
    qsort_r(order, count, sizeof *order, by_cost, regions);
  json_t *ranked = json_array();
  for (size_t i = 0; order && i < count; i++)
    fp_json_append(&w, ranked, json_incref(json_array_get(regions, order[i])));
  fp_json_put(&w, document, "regions", ranked);
  return fp_json_finish(&w);
}

/* A misspelt name would otherwise pass without a word. */
static bool check_names(const json_t *document, const fp_options *options, fp_error *error)
{
  size_t count = fp_length_field(document, "regions");
  if (options->function && !count && !fp_length_field(document, "skipped"))
    return fp_fail(error, FP_BAD_INPUT, "no file has a function '%s' with a loop over arrays",
                   options->function);
  for (size_t i = 0; count && i < options->sizes.count; i++) {
    const char *name = options->sizes.items[i].name;
    bool is_used = false;
    for (size_t r = 0; r < count; r++) {
      const json_t *region = fp_item(document, "regions", r);
      is_used |= json_object_get(json_object_get(region, "parameters"), name) ||
                 json_object_get(json_object_get(region, "fixed_parameters"), name);
    }
    if (!is_used)
      return fp_fail(error, FP_BAD_INPUT, "no region has a parameter '%s'", name);
  }
  return true;
}

char *fp_report_project(fp_project *project, const fp_machine *machine, const fp_options *options,
                        fp_error *error)
{
  if (!project->analysed)
    fp_fail(error, FP_BAD_INPUT, "no file of %s could be analysed", project->build);
  if (!project->analysed || !check_names(project->document, options, error))
    return NULL;
  char *report = NULL;
  json_t *files = json_pack("{sI sI}", "analysed", (json_int_t)project->analysed, "other_languages",
                            (json_int_t)project->other_languages);
  if (json_object_set_new(project->document, "files", files) == 0 && !project->failed &&
      rank(project->document))
    report = options->format == FP_FORMAT_TEXT
                 ? fp_project_text(project, options)
                 : fp_render_document(project->document, machine, options);
  if (!report)
    fp_fail_memory(error);
  return report;
}

void fp_project_clear(fp_project *project)
{
  json_decref(project->document);
  *project = (fp_project){0};
}
