#include "api/workloads.h"
#include "model/sharing/sectors.h"

#include <stdlib.h>
#include <string.h>

enum { A64FX_MOST_WAYS = 14 };

static fp_sector_pragmas dialect_of(const fp_sharing_study *study)
{
  if (study->options->pragmas != FP_PRAGMAS_BY_MACHINE)
    return study->options->pragmas;
  if (strcmp(study->machine.name, "k-computer") == 0)
    return FP_PRAGMAS_K_COMPUTER;
  return strcmp(study->machine.name, "a64fx") == 0 ? FP_PRAGMAS_A64FX : FP_PRAGMAS_BY_MACHINE;
}

static bool load_for_division(fp_sharing_inputs *inputs, fp_error *error)
{
  fp_sharing_study *study = &inputs->study;
  int programs = inputs->files->path_count;
  study->most_ways = dialect_of(study) == FP_PRAGMAS_A64FX ? A64FX_MOST_WAYS : FP_MAX_STEPS;
  return fp_check_divisible(&study->machine.caches[study->level], programs > 1 ? programs : 2,
                            error) &&
         fp_load_workloads(inputs, error);
}

/* Takes "document", which is NULL after a failure, and closes the inputs. */
static char *conclude(fp_sharing_inputs *inputs, json_t *document, fp_sharing_printer *print,
                      fp_error *error)
{
  char *text = document ? fp_sharing_report(&inputs->study, document, print) : NULL;
  json_decref(document);
  fp_close_inputs(inputs);
  if (!text)
    fp_fail_memory(error); /* unless a cause was given */
  return text;
}

char *fp_partition_files(const fp_files *files, const fp_options *options, fp_error *error)
{
  fp_sharing_inputs inputs = {0};
  bool is_one = files->path_count == 1;
  json_t *document = NULL;
  if (fp_open_inputs(&inputs, files, options, error) && load_for_division(&inputs, error))
    document = (is_one ? fp_sectors_document : fp_ways_document)(&inputs.study, error);
  return conclude(&inputs, document, is_one ? fp_print_sectors : fp_print_ways, error);
}

char *fp_corun_files(const fp_files *files, const fp_options *options, fp_error *error)
{
  fp_sharing_inputs inputs = {0};
  json_t *document = NULL;
  if (files->path_count < 2)
    fp_fail(error, FP_BAD_USAGE, "expected two programs or more; name one twice for two copies");
  else if (fp_open_inputs(&inputs, files, options, error) && fp_load_workloads(&inputs, error))
    document = fp_corun_document(&inputs.study, error);
  return conclude(&inputs, document, fp_print_corun, error);
}

static bool check_target(const fp_sharing_inputs *inputs, fp_error *error)
{
  const fp_sharing_study *study = &inputs->study;
  if (inputs->files->path_count != 1 || inputs->operands->is_profile)
    return fp_fail(error, FP_BAD_USAGE, "pragmas go into one C file");
  if (dialect_of(study) == FP_PRAGMAS_BY_MACHINE)
    return fp_fail(error, FP_BAD_USAGE,
                   "this machine has no sector pragmas: give --machine or --pragmas, with "
                   "k-computer or a64fx");
  return study->level + 1 == study->machine.cache_count ||
         fp_fail(error, FP_BAD_USAGE, "pragmas are written for the last cache, not for %s",
                 study->machine.caches[study->level].name);
}

/* Each region of the document is told what became of its pragmas. */
static void write_pragmas(fp_edit_job *job, const fp_sharing_inputs *inputs, json_t *document)
{
  job->line_numbers = inputs->sites.line_numbers;
  for (size_t i = 0; i < inputs->study.workloads.count; i++) {
    json_t *region = fp_item(document, "regions", i);
    const json_t *best = json_object_get(region, "best");
    const fp_sector_site *site = &inputs->sites.list.items[i];
    fp_sector_request request = {
        dialect_of(&inputs->study),
        json_is_null(best) ? NULL : fp_names_text(json_object_get(best, "arrays"), &job->arena),
        (unsigned)fp_number_field(best, "ways"), (unsigned)fp_number_field(best, "other_ways")};
    const char *outcome = request.arrays ? "written" : "none";
    if (site->refusal && (request.arrays || site->earlier.count))
      outcome = fp_arena_printf(&job->arena, "not written, because %s", site->refusal);
    else if (site->earlier.count)
      outcome =
          request.arrays ? "written in place of the earlier ones" : "the earlier ones removed";
    if (!site->refusal)
      fp_write_sectors(job, site, request);
    job->arena.failed |= json_object_set_new(region, "pragmas", json_string(outcome)) != 0;
  }
}

char *fp_insert_sectors(const fp_files *files, const fp_options *options, char **report,
                        fp_error *error)
{
  fp_sharing_inputs inputs = {0};
  fp_edit_job job = {0};
  bool is_open = fp_open_inputs(&inputs, files, options, error) && check_target(&inputs, error) &&
                 fp_edit_job_open(&job, inputs.operands->path, FP_FOR_ANALYSIS, error);
  inputs.contents = job.parsed;
  json_t *document = is_open && load_for_division(&inputs, error)
                         ? fp_sectors_document(&inputs.study, error)
                         : NULL;
  char *text = NULL;
  if (document) {
    write_pragmas(&job, &inputs, document);
    text = fp_edit_job_result(&job, options->diff);
  }
  *report = conclude(&inputs, document, fp_print_sectors, error);
  fp_edit_job_clear(&job);
  if (text && *report)
    return text;
  free(text);
  free(*report);
  *report = NULL;
  fp_fail_memory(error);
  return NULL;
}
