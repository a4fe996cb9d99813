#include "project.h"

#include "api/project.h"
#include "driver/project.h"
#include "flags.h"
#include "machine/describe.h"
#include "machine/target.h"
#include "model/time/predict.h"
#include "profile/file/file.h"
#include "progress.h"
#include "report/json.h"
#include "support/stage.h"
#include "workers.h"

#include <stdio.h>

/* A whole file may take this many times what one nest may. */
enum { LIMITS_A_FILE = 24 };

bool apply_database(arguments *parsed, fp_error *error)
{
  fp_arena *arena = &parsed->options.arena;
  fp_files *files = &parsed->files;
  if (!read_database(parsed->build_folder, &parsed->build, arena, error))
    return false;
  parsed->is_whole_project = !files->path_count;
  if (parsed->is_whole_project) {
    word_list paths = {0};
    for (size_t i = 0; i < parsed->build.files.count; i++)
      FP_PUSH(arena, paths, parsed->build.files.items[i].path);
    files->paths = paths.items;
    files->path_count = (int)paths.count;
    return !arena->failed || fp_fail_memory(error);
  }
  fp_flags *flags = FP_NEW_ARRAY(arena, fp_flags, files->path_count);
  for (int i = 0; flags && i < files->path_count; i++) {
    if (fp_is_profile(files->paths[i]))
      continue;
    const compilation *file = find_compilation(&parsed->build, files->paths[i], error);
    if (!file)
      return false;
    flags[i] = flags_for(file, files, arena);
  }
  files->flags_by_path = flags;
  return !arena->failed || fp_fail_memory(error);
}

typedef struct {
  arguments *parsed;
  json_t **results; /* by file, so that the report does not depend on which ends first */
  size_t done;
} project_run;

static void keep_warning(const char *message, void *user)
{
  json_array_append_new(user, fp_json_text(message));
}

static json_t *analyze_one(size_t index, void *user)
{
  arguments *parsed = ((project_run *)user)->parsed;
  const compilation *file = &parsed->build.files.items[index];
  fp_flags flags = flags_for(file, &parsed->files, &parsed->options.arena);
  json_t *warnings = json_array();
  fp_files one = {&file->path, 1, flags.flags, flags.flag_count, keep_warning, warnings, NULL};
  fp_error error = {0};
  json_t *document = fp_analyze_for_project(&one, &parsed->options, &error);
  return json_pack("{so so}", "messages", warnings, document ? "document" : "error",
                   document ? document : fp_json_text(error.message));
}

static void finish_one(size_t index, json_t *result, const char *cause, void *user)
{
  project_run *run = user;
  const char *path = run->parsed->files.paths[index];
  fp_arena *arena = &run->parsed->options.arena;
  run->results[index] =
      result ? result
             : json_pack("{so}", "error",
                         fp_json_text(fp_arena_printf(arena, "%s: error: %s", path, cause)));
  show_progress(++run->done, run->parsed->build.files.count);
}

static void add_result(fp_project *project, const char *path, const json_t *result)
{
  const json_t *messages = json_object_get(result, "messages");
  for (size_t i = 0; i < json_array_size(messages); i++)
    fprintf(stderr, "%s\n", json_string_value(json_array_get(messages, i)));
  const char *failure = json_string_value(json_object_get(result, "error"));
  if (failure)
    fprintf(stderr, "%s\n", failure);
  fp_project_add(project, path, json_object_get(result, "document"), failure);
}

/* A ranking compares cycles, so the first file's target gives the machine for all. */
static bool choose_machine(arguments *parsed, fp_machine *machine, fp_error *error)
{
  fp_options *options = &parsed->options;
  fp_flags first = flags_for(parsed->build.files.items, &parsed->files, &options->arena);
  const char *triple = fp_target_in_flags(first.flags, first.flag_count);
  if (!options->machine && !options->caches.count && !options->line && !options->latencies.count)
    options->machine = fp_is_cross_target(triple) ? fp_default_preset(triple) : "host";
  return fp_machine_for_target(machine, options, triple, error);
}

char *analyze_project(arguments *parsed, fp_error *error)
{
  /* A bad machine would otherwise fail every file. */
  fp_machine machine;
  if (!choose_machine(parsed, &machine, error) ||
      !fp_check_time_options(&machine, &parsed->options, error))
    return NULL;
  size_t count = parsed->build.files.count;
  project_run run = {parsed, FP_NEW_ARRAY(&parsed->options.arena, json_t *, count), 0};
  if (!run.results)
    return NULL;
  show_progress(0, count);
  double seconds = LIMITS_A_FILE * fp_time_limit(&parsed->options);
  bool done =
      run_tasks(&(task_list){count, parsed->jobs, seconds, analyze_one, finish_one, &run}, error);
  clear_progress();
  fp_project project = {.build = parsed->build_folder,
                        .other_languages = parsed->build.other_languages};
  for (size_t i = 0; i < count; i++) {
    if (done)
      add_result(&project, parsed->files.paths[i], run.results[i]);
    json_decref(run.results[i]);
  }
  char *report = done ? fp_report_project(&project, &machine, &parsed->options, error) : NULL;
  fp_project_clear(&project);
  return report;
}
