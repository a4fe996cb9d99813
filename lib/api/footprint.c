#include <footprint/footprint.h>

#include "api/files.h"
#include "api/project.h"
#include "api/rewrites.h"
#include "c/emit/emit.h"
#include "c/source/source.h"
#include "c/source/storage.h"
#include "driver/document.h"
#include "driver/simulation.h"
#include "machine/describe.h"
#include "machine/target.h"
#include "model/time/predict.h"
#include "optimize/layout/layout.h"
#include "support/budget.h"
#include "support/text.h"

#include <stdlib.h>

typedef FP_LIST(const char *) name_list;

const char *fp_version(void)
{
  return FOOTPRINT_VERSION;
}

void fp_select_file(fp_source *source, const fp_files *files, int index)
{
  fp_flags flags = files->flags_by_path ? files->flags_by_path[index]
                                        : (fp_flags){files->flags, files->flag_count};
  source->path = files->paths[index];
  source->flags = flags.flags;
  source->flag_count = flags.flag_count;
}

bool fp_machine_for_files(fp_machine *machine, const fp_files *files, const fp_options *options,
                          fp_error *error)
{
  fp_source first = {0};
  if (files->path_count > 0)
    fp_select_file(&first, files, 0);
  return fp_machine_for_target(machine, options, fp_target_in_flags(first.flags, first.flag_count),
                               error);
}

/* Read each file in the manner of "source". */
static bool read_files(isl_ctx *isl, const fp_files *files, fp_source source,
                       const fp_options *options, fp_unit *unit, fp_error *error)
{
  bool found_function = false;
  if (files->path_count < 1)
    return fp_fail(error, FP_BAD_USAGE, "no input file");
  for (int i = 0; i < files->path_count; i++) {
    fp_select_file(&source, files, i);
    bool found_here = false;
    if (!fp_source_read(isl, &source, options, unit, &found_here, error))
      return false;
    found_function |= found_here;
  }
  if (options->function && !found_function)
    return fp_fail(error, FP_BAD_INPUT, "no function '%s' is defined in %s", options->function,
                   files->path_count == 1 ? files->paths[0] : "any of the files");
  return true;
}

static name_list parameter_names(fp_unit *unit)
{
  name_list names = {0};
  for (size_t r = 0; r < unit->regions.count; r++) {
    const fp_region *region = unit->regions.items[r];
    for (size_t p = 0; p < region->parameters.count; p++)
      if (!FP_HAS_STRING(names, region->parameters.items[p].name))
        (void)FP_PUSH(&unit->arena, names, region->parameters.items[p].name);
    for (size_t p = 0; p < region->fixed.count; p++)
      if (!FP_HAS_STRING(names, region->fixed.items[p].name))
        (void)FP_PUSH(&unit->arena, names, region->fixed.items[p].name);
  }
  return names;
}

/* A misspelt size would otherwise give results for another size without a word. With no region at
 * all, the reasons for skipping the loops say more. */
bool fp_check_sizes(fp_unit *unit, const fp_options *options, fp_error *error)
{
  name_list names = parameter_names(unit);
  if (unit->arena.failed)
    return fp_fail_memory(error);
  if (!unit->regions.count && unit->skipped.count)
    return true;
  for (size_t i = 0; i < options->sizes.count; i++) {
    if (FP_HAS_STRING(names, options->sizes.items[i].name))
      continue;
    const char *known = names.count ? names.items[0] : "none";
    for (size_t n = 1; n < names.count; n++)
      known = fp_arena_printf(&unit->arena, "%s, %s", known, names.items[n]);
    return fp_fail(error, FP_BAD_INPUT, "no region has a parameter '%s' (parameters: %s)",
                   options->sizes.items[i].name, known);
  }
  return true;
}

void fp_pass_on_warnings(const fp_files *files, const fp_unit *unit)
{
  for (size_t i = 0; files->warn && i < unit->warnings.count; i++)
    files->warn(unit->warnings.items[i], files->user);
}

/* What the files hold. Start it zeroed, and end with close_study. */
typedef struct {
  fp_machine machine;
  isl_ctx *isl;
  fp_unit unit;
} study;

static bool advise_on_layouts(fp_file *file, const fp_unit *unit, void *data, fp_error *error)
{
  (void)unit;
  study *self = data;
  fp_arena *arena = &self->unit.arena;
  fp_storage_file *surveyed = fp_survey_file(file, arena);
  if (!surveyed)
    return fp_fail_memory(error);
  fp_check_layout_rounding(surveyed);
  fp_layout_changes changes = fp_plan_layouts(&surveyed->survey, &self->machine, file->options);
  for (size_t i = 0; i < changes.count; i++)
    FP_PUSH(arena, self->unit.layouts, changes.items[i]);
  return !arena->failed || fp_fail_memory(error);
}

static bool start_study(study *self, const fp_files *files, const fp_options *options,
                        fp_error *error)
{
  if (!fp_machine_for_files(&self->machine, files, options, error) ||
      !fp_check_time_options(&self->machine, options, error))
    return false;
  self->isl = fp_isl_context_new();
  return self->isl || fp_fail_memory(error);
}

static bool open_study(study *self, const fp_files *files, const fp_options *options,
                       bool with_layouts, fp_error *error)
{
  fp_source source = {.use = with_layouts ? advise_on_layouts : NULL, .data = self};
  return start_study(self, files, options, error) &&
         read_files(self->isl, files, source, options, &self->unit, error) &&
         fp_check_sizes(&self->unit, options, error);
}

static void close_study(study *self, const fp_files *files)
{
  fp_pass_on_warnings(files, &self->unit);
  fp_unit_clear(&self->unit);
  isl_ctx_free(self->isl);
}

/* The page shows what optimising would do, too. */
static json_t *document_of(study *self, const fp_files *files, const fp_options *options,
                           fp_error *error)
{
  json_t *document = fp_analysis_document(&self->unit, &self->machine, options, true);
  for (int i = 0; document && options->format == FP_FORMAT_HTML && i < files->path_count; i++) {
    fp_source source = {0};
    fp_select_file(&source, files, i);
    if (!fp_add_rewrites(document, source, &self->machine, options, error)) {
      json_decref(document);
      return NULL;
    }
  }
  return document;
}

static char *analysis_report(study *self, const fp_files *files, const fp_options *options,
                             fp_error *error)
{
  if (options->format != FP_FORMAT_HTML)
    return fp_report_with_advice(&self->unit, &self->machine, options, error);
  json_t *document = document_of(self, files, options, error);
  char *page = fp_render_document(document, &self->machine, options);
  json_decref(document);
  if (!page)
    fp_fail_memory(error);
  return page;
}

char *fp_analyze_files(const fp_files *files, const fp_options *options, fp_error *error)
{
  study self = {0};
  char *text = open_study(&self, files, options, true, error)
                   ? analysis_report(&self, files, options, error)
                   : NULL;
  close_study(&self, files);
  return text;
}

json_t *fp_analyze_for_project(const fp_files *file, const fp_options *options, fp_error *error)
{
  study self = {0};
  fp_source source = {.use = options->format == FP_FORMAT_TEXT ? NULL : advise_on_layouts,
                      .data = &self};
  fp_select_file(&source, file, 0);
  json_t *document = start_study(&self, file, options, error) &&
                             fp_source_read(self.isl, &source, options, &self.unit, NULL, error)
                         ? document_of(&self, file, options, error)
                         : NULL;
  close_study(&self, file);
  if (!document)
    fp_fail_memory(error);
  return document;
}

char *fp_simulate_files(const fp_files *files, const fp_options *options, fp_error *error)
{
  if (options->format == FP_FORMAT_HTML) {
    fp_fail(error, FP_BAD_USAGE, "format 'html' is for analyze: simulate writes text or json");
    return NULL;
  }
  study self = {0};
  char *text = open_study(&self, files, options, false, error)
                   ? fp_report_simulation(&self.unit, &self.machine, options, error)
                   : NULL;
  close_study(&self, files);
  return text;
}

/* Run "job" over the one file, and return the new text or the patch. */
static char *edit_file(const fp_files *files, const fp_options *options, fp_source source,
                       fp_edit_job *job, fp_error *error)
{
  if (files->path_count != 1) {
    fp_fail(error, FP_BAD_USAGE, "expected one input file, not %d", files->path_count);
    return NULL;
  }
  if (!fp_machine_for_files(&job->machine, files, options, error) ||
      !fp_edit_job_open(job, files->paths[0], source.purpose, error))
    return NULL;
  source.contents = job->parsed;
  source.data = job;
  isl_ctx *isl = fp_isl_context_new();
  fp_unit unit = {0};
  bool done = isl && read_files(isl, files, source, options, &unit, error) &&
              (job->found_rewritten || fp_check_sizes(&unit, options, error));
  fp_pass_on_warnings(files, &unit);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
  if (done && source.purpose == FP_FOR_REWRITING) {
    fp_select_file(&source, files, 0);
    done = fp_change_layouts(job, source, options, error);
  }
  char *text = done ? fp_edit_job_result(job, options->diff) : NULL;
  if (!text)
    fp_fail_memory(error);
  return text;
}

char *fp_optimize_file(const fp_files *files, const fp_options *options, char **summary,
                       fp_error *error)
{
  fp_edit_job job = {0};
  fp_source source = {.purpose = FP_FOR_REWRITING, .use = fp_rewrite_nests};
  char *text = edit_file(files, options, source, &job, error);
  *summary = text ? fp_text_finish(&job.summary) : NULL;
  fp_edit_job_clear(&job);
  if (*summary)
    return text;
  free(text);
  fp_fail_memory(error);
  return NULL;
}

char *fp_annotate_file(const fp_files *files, const fp_options *options, fp_error *error)
{
  fp_edit_job job = {0};
  fp_source source = {.purpose = FP_FOR_COMMENTS, .use = fp_annotate_nests};
  char *text = edit_file(files, options, source, &job, error);
  fp_edit_job_clear(&job);
  return text;
}
