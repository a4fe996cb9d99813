#include "arguments.h"
#include "output.h"
#include "profile/file/file.h"
#include "profile/measure/address_trace.h"
#include "profile/measure/store.h"
#include "program.h"
#include "support/number.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_OUTPUT "footprint.profile"

static const char *const options[] = {"trace",   "mode",  "error", "param",
                                      "machine", "cache", "line",  NULL};

static bool read_trace(const char *path, fp_profiler *profiler, fp_error *error)
{
  bool is_piped = strcmp(path, "-") == 0;
  FILE *stream = is_piped ? stdin : fopen(path, "re");
  if (!stream)
    return fp_fail(error, FP_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
  profiler->profile->is_trace = true;
  profiler->profile->command = is_piped ? "<stdin>" : path;
  bool done = fp_read_address_trace(profiler, stream, profiler->profile->command, error);
  if (!is_piped)
    fclose(stream);
  return done;
}

static const char *joined(const fp_files *words, fp_arena *arena)
{
  const char *text = words->flags[0];
  for (int i = 1; i < words->flag_count; i++)
    text = fp_arena_printf(arena, "%s %s", text, words->flags[i]);
  return text;
}

/* A run may be long, so whatever would lose it is refused first. */
static bool check_request(arguments *parsed, const char *output, fp_error *error)
{
  const fp_files *words = &parsed->files;
  const char *trace = parsed->options.trace;
  if (words->path_count)
    return fp_fail(error, FP_BAD_USAGE,
                   "unexpected '%s': a program goes after '--', and a trace after '--trace'",
                   words->paths[0]);
  if (!trace == !words->flag_count)
    return fp_fail(error, FP_BAD_USAGE, "give either '-- PROGRAM ARGS...' or '--trace FILE'");
  fp_files inputs = {.paths = trace ? &trace : words->flags, .path_count = 1};
  if (!check_output(output, &inputs, parsed->options.machine, error))
    return false;
  const char *folder = dirname((char *)fp_arena_printf(&parsed->options.arena, "%s", output));
  return access(output, W_OK) == 0 || access(folder, W_OK) == 0 ||
         fp_fail(error, FP_BAD_INPUT, "cannot write '%s': %s", output, strerror(errno));
}

/* The program's own output stays as it is, unless a person is reading. */
static void say_what_was_written(fp_profile *profile, const char *output)
{
  if (!profile->total.accesses)
    fprintf(stderr, "footprint: warning: no access was recorded: did the code that "
                    "'footprint cc' was limited to run?\n");
  else if (isatty(STDERR_FILENO))
    fprintf(stderr, "footprint: measured %s accesses; see them with 'footprint report %s'\n",
            fp_count_text(&profile->arena, profile->total.accesses), output);
}

static int measure(arguments *parsed, fp_error *error)
{
  const char *output = parsed->output ? parsed->output : DEFAULT_OUTPUT;
  const char *trace = parsed->options.trace;
  fp_profile profile = {0};
  fp_profiler *profiler = check_request(parsed, output, error)
                              ? fp_profiler_new(&profile, &parsed->options, error)
                              : NULL;
  int status = 0;
  if (profiler && !trace)
    profile.command = joined(&parsed->files, &profile.arena);
  bool is_measured = profiler &&
                     (trace ? read_trace(trace, profiler, error)
                            : run_program(parsed->files.flags, profiler, &status, error)) &&
                     fp_store_profile(profiler, error);
  fp_profiler_free(profiler);
  char *text = is_measured ? fp_profile_text(&profile, error) : NULL;
  if (text && write_output(parsed->is_output_standard ? NULL : output, text, error))
    say_what_was_written(&profile, output);
  free(text);
  fp_arena_clear(&profile.arena);
  return error->status == FP_OK ? end_as_program_did(status) : 0;
}

const command profile_command = {
    .name = "profile",
    .summary = "measure the reuses of a running program, or of a trace",
    .description =
        "Runs a program built by 'footprint cc', or reads a trace, and writes a profile for\n"
        "'footprint report' (default: " DEFAULT_OUTPUT "). The profile serves every cache size.\n"
        "Conflict misses are simulated for this machine's caches, or for those given here.\n"
        "--param records the run's size for 'footprint predict'.\n",
    .options = options,
    .operands = "(-- PROGRAM ARGS... | --trace FILE)",
    .launch = measure,
};
