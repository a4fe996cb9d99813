#include "api/workloads.h"

#include "api/files.h"
#include "api/project.h"
#include "driver/profiled.h"
#include "driver/simulation.h"
#include "profile/file/file.h"
#include "profile/measure/misses.h"
#include "region/bind.h"
#include "support/budget.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A program needs one curve, where sectors need many. */
static const double program_effort = 0.25;

const char *fp_operand_path(const char *word, fp_arena *arena)
{
  const char *colon = access(word, F_OK) == 0 ? NULL : strrchr(word, ':');
  return colon ? fp_arena_printf(arena, "%.*s", (int)(colon - word), word) : word;
}

static bool open_operand(fp_sharing_inputs *in, fp_operand *operand, const char *word,
                         fp_error *error)
{
  *operand = (fp_operand){.name = word, .path = fp_operand_path(word, &in->arena)};
  bool has_function = operand->path != word;
  operand->function = has_function ? strrchr(word, ':') + 1 : in->study.options->function;
  operand->is_profile = fp_is_profile(operand->path);
  if (!operand->is_profile)
    return true;
  if (has_function || (operand->function && in->files->path_count == 1))
    return fp_fail(error, FP_BAD_USAGE,
                   "%s is a profile: choose its function when you run 'footprint profile'",
                   operand->path);
  if (in->study.options->simulate)
    return fp_fail(error, FP_BAD_USAGE, "--simulate needs C files: the profile %s holds no trace",
                   word);
  return fp_profile_read(&operand->profile, word, error);
}

static bool choose_level(fp_sharing_study *study, fp_error *error)
{
  const fp_machine *machine = &study->machine;
  const char *name = study->options->level;
  if (!machine->cache_count)
    return fp_fail(error, FP_BAD_INPUT, "the machine has no data cache: give one with --cache");
  study->level = machine->cache_count - 1;
  while (name && strcasecmp(machine->caches[study->level].name, name) != 0)
    if (study->level-- == 0)
      return fp_fail(error, FP_BAD_USAGE,
                     "level '%s': the machine has no such data cache (see 'footprint machine')",
                     name);
  int64_t line = machine->caches[study->level].line;
  study->align = machine->align > line ? machine->align : line;
  return true;
}

/* The first profile's caches stand in for the host's. */
static bool choose_cache(fp_sharing_inputs *in, fp_error *error)
{
  fp_sharing_study *study = &in->study;
  const fp_operand *first = NULL;
  for (const fp_operand *o = in->operands; o < in->operands + in->files->path_count; o++) {
    if (!o->is_profile)
      continue;
    first = first ? first : o;
    if (o->profile.line != first->profile.line)
      return fp_fail(error, FP_BAD_INPUT,
                     "%s was measured in lines of %" PRId64 " bytes, and %s in lines of %" PRId64
                     ": profile both with the same --line",
                     first->name, first->profile.line, o->name, o->profile.line);
  }
  return (first ? fp_profile_machine(&study->machine, NULL, &first->profile, study->options, error)
                : fp_machine_for_files(&study->machine, in->files, study->options, error)) &&
         choose_level(study, error);
}

bool fp_open_inputs(fp_sharing_inputs *inputs, const fp_files *files, const fp_options *options,
                    fp_error *error)
{
  inputs->study.options = options;
  inputs->files = files;
  inputs->sites.arena = &inputs->arena;
  if (files->path_count < 1 || files->path_count > FP_MAX_PROGRAMS)
    return fp_fail(error, FP_BAD_USAGE, "expected from 1 to %d programs, not %d", FP_MAX_PROGRAMS,
                   files->path_count);
  if (options->rates.count && options->rates.count != (size_t)files->path_count)
    return fp_fail(error, FP_BAD_USAGE, "--rates needs one rate for each program: %d, not %zu",
                   files->path_count, options->rates.count);
  inputs->operands = FP_NEW_ARRAY(&inputs->arena, fp_operand, files->path_count);
  inputs->isl = fp_isl_context_new();
  if (!inputs->operands || !inputs->isl)
    return fp_fail_memory(error);
  for (int i = 0; i < files->path_count; i++)
    if (!open_operand(inputs, &inputs->operands[i], files->paths[i], error))
      return false;
  return choose_cache(inputs, error);
}

static bool has_one_program(const fp_sharing_inputs *in)
{
  return in->files->path_count == 1;
}

/* Fail unless some region has all its sizes. */
static bool check_regions(fp_sharing_inputs *in, const fp_operand *operand, size_t first_skipped,
                          fp_error *error)
{
  size_t usable = 0;
  for (size_t r = operand->first_region; r < operand->region_end; r++) {
    const fp_region *region = in->unit.regions.items[r];
    if (fp_region_unknown_parameter(region))
      FP_PUSH(&in->arena, in->study.skipped, fp_skip_for_sizes(&in->arena, region, "the model"));
    else
      usable++;
  }
  if (usable)
    return true;
  if (operand->first_region < operand->region_end) {
    fp_skipped first =
        fp_skip_for_sizes(&in->arena, in->unit.regions.items[operand->first_region], "the model");
    return fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: in '%s', %s: %s", first.file,
                   first.position.line, first.position.column, first.function, first.reason,
                   first.hint);
  }
  return fp_fail(error, FP_BAD_INPUT, "%s has no loops over arrays%s", operand->name,
                 first_skipped < in->unit.skipped.count
                     ? " that can be modelled: 'footprint analyze' says why, and 'footprint "
                       "profile' measures any program"
                     : "");
}

static bool read_source(fp_sharing_inputs *in, int index, fp_error *error)
{
  fp_operand *operand = &in->operands[index];
  fp_options options = *in->study.options;
  fp_source source = {.contents = in->contents,
                      .use = has_one_program(in) ? fp_find_sector_sites : NULL,
                      .data = &in->sites};
  fp_select_file(&source, in->files, index);
  source.path = operand->path;
  options.function = operand->function;
  bool found = false;
  size_t skipped = in->unit.skipped.count;
  operand->first_region = in->unit.regions.count;
  if (!fp_source_read(in->isl, &source, &options, &in->unit, &found, error))
    return false;
  operand->region_end = in->unit.regions.count;
  if (operand->function && !found)
    return fp_fail(error, FP_BAD_INPUT, "no function '%s' is defined in %s", operand->function,
                   operand->path);
  return check_regions(in, operand, skipped, error);
}

static fp_workload *add_workload(fp_sharing_inputs *in, int index)
{
  const fp_options *options = in->study.options;
  fp_workload workload = {.name = in->operands[index].name,
                          .rate = options->rates.count ? options->rates.items[index] : 1};
  return FP_PUSH(&in->arena, in->study.workloads, workload)
             ? &in->study.workloads.items[in->study.workloads.count - 1]
             : NULL;
}

static void name_slots(fp_workload *workload, const fp_region *region, uint64_t unnamed)
{
  for (size_t a = 0; a < region->arrays.count && a < FP_SLOTS; a++)
    workload->slots[workload->slot_count++] =
        (fp_slot){region->arrays.items[a]->name, unnamed >> a & 1};
  if (region->arrays.count > FP_SLOTS)
    workload->slots[FP_SLOTS - 1] = (fp_slot){"(the rest)", true};
}

static bool add_region(fp_sharing_inputs *in, fp_workload *workload, const fp_region *region,
                       double effort, fp_error *error)
{
  fp_region *bound = fp_region_bind(region, region->parameters.items, error);
  if (!bound || !FP_PUSH(&in->arena, workload->regions, bound)) {
    fp_region_free(bound);
    return fp_fail_memory(error);
  }
  workload->origin = workload->origin ? workload->origin : region;
  for (size_t i = 0; i < region->notes.count; i++)
    FP_PUSH(&in->arena, workload->notes, region->notes.items[i]);
  fp_conflict_query query = {&in->study.machine.caches[in->study.level], in->study.align,
                             has_one_program(in), effort};
  return fp_sample_set_conflicts(&workload->conflicts, bound, &query, &in->arena, error);
}

/* The sites of regions without sizes are dropped, so that the rest stay beside their workloads. */
static bool load_regions(fp_sharing_inputs *in, int index, fp_error *error)
{
  const fp_operand *operand = &in->operands[index];
  double effort = (has_one_program(in) ? 1 : program_effort) /
                  sqrt((double)(operand->region_end - operand->first_region));
  fp_workload *workload = NULL;
  for (size_t r = operand->first_region; r < operand->region_end; r++) {
    const fp_region *region = in->unit.regions.items[r];
    if (fp_region_unknown_parameter(region))
      continue;
    workload = workload && !has_one_program(in) ? workload : add_workload(in, index);
    if (!workload || !add_region(in, workload, region, effort, error))
      return fp_fail_memory(error);
    if (has_one_program(in)) {
      name_slots(workload, region, in->sites.list.items[r].unnamed);
      in->sites.list.items[in->study.workloads.count - 1] = in->sites.list.items[r];
    }
  }
  if (workload && workload->regions.count > 1)
    FP_PUSH(
        &in->arena, workload->notes,
        fp_arena_printf(&in->arena,
                        "its %zu regions count once each, with data of their own; FILE:FUNCTION "
                        "takes one function",
                        workload->regions.count));
  return true;
}

static bool load_profile(fp_sharing_inputs *in, int index, fp_error *error)
{
  const fp_operand *operand = &in->operands[index];
  const fp_profile *profile = &operand->profile;
  if (has_one_program(in) && profile->mode == FP_MEASURE_APPROXIMATE)
    return fp_fail(error, FP_BAD_INPUT,
                   "%s does not divide its distances among arrays: profile with --mode exact or "
                   "sampled",
                   operand->name);
  fp_workload *workload = add_workload(in, index);
  const fp_cache *cache = &in->study.machine.caches[in->study.level];
  if (workload &&
      (has_one_program(in) || !fp_workload_from_depths(workload, profile, cache, &in->arena)))
    fp_workload_from_profile(workload, profile, cache, &in->arena);
  return true;
}

bool fp_load_workloads(fp_sharing_inputs *inputs, fp_error *error)
{
  int count = inputs->files->path_count;
  bool done = true;
  for (int i = 0; done && i < count; i++)
    done = inputs->operands[i].is_profile || read_source(inputs, i, error);
  done = done && fp_check_sizes(&inputs->unit, inputs->study.options, error);
  for (int i = 0; done && i < count; i++)
    done = (inputs->operands[i].is_profile ? load_profile : load_regions)(inputs, i, error);
  for (size_t i = 0; i < inputs->unit.skipped.count; i++)
    FP_PUSH(&inputs->arena, inputs->study.skipped, inputs->unit.skipped.items[i]);
  if (!done || inputs->arena.failed)
    return fp_fail_memory(error); /* unless a cause was given */
  for (size_t i = 0; count > 1 && i < inputs->study.workloads.count; i++) {
    const fp_workload *workload = &inputs->study.workloads.items[i];
    if (workload->conflicts.accesses < 1 || fp_first_touches(&workload->conflicts) < 1)
      return fp_fail(error, FP_BAD_INPUT, "%s makes no accesses", workload->name);
  }
  return true;
}

void fp_close_inputs(fp_sharing_inputs *inputs)
{
  for (size_t i = 0; i < inputs->study.workloads.count; i++)
    for (size_t r = 0; r < inputs->study.workloads.items[i].regions.count; r++)
      fp_region_free(inputs->study.workloads.items[i].regions.items[r]);
  for (int i = 0; inputs->operands && i < inputs->files->path_count; i++)
    fp_arena_clear(&inputs->operands[i].profile.arena);
  if (inputs->files)
    fp_pass_on_warnings(inputs->files, &inputs->unit);
  fp_unit_clear(&inputs->unit);
  isl_ctx_free(inputs->isl);
  fp_arena_clear(&inputs->arena);
}
