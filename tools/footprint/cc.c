/* Becomes Clang, with the instrumentation's flags in front of the user's. */
#include "arguments.h"
#include "runtime/profile/records.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const options[] = {"function", "lines", NULL};

/* The pass runs inside Clang, which takes no options for it. */
static void set_limits(fp_options *given)
{
  unsetenv(FP_FUNCTION_VARIABLE);
  unsetenv(FP_FILE_VARIABLE);
  unsetenv(FP_LINES_VARIABLE);
  if (given->function)
    setenv(FP_FUNCTION_VARIABLE, given->function, 1);
  if (given->lines.file && *given->lines.file)
    setenv(FP_FILE_VARIABLE, given->lines.file, 1);
  if (given->lines.first)
    setenv(FP_LINES_VARIABLE,
           fp_arena_printf(&given->arena, "%u-%u", given->lines.first, given->lines.last), 1);
}

/* Each kind gets the runtime in its own way. */
static const char *product_of(const fp_files *words)
{
  static const char *const products[][2] = {
      {"-shared", "library"}, {"--shared", "library"}, {"-r", "object"}, {"-static-pie", "static"}};
  for (int i = 0; i < words->flag_count; i++)
    for (size_t kind = 0; kind < FP_LENGTH(products); kind++)
      if (strcmp(words->flags[i], products[kind][0]) == 0)
        return products[kind][1];
  return "program";
}

static int become(const char *compiler, arguments *parsed, fp_error *error)
{
  fp_arena *arena = &parsed->options.arena;
  const char *self = fp_arena_adopt(arena, realpath("/proc/self/exe", NULL));
  const char **words = FP_NEW_ARRAY(arena, const char *, parsed->files.flag_count + 3);
  if (!self || !words)
    return fp_fail_memory(error);
  words[0] = compiler;
  words[1] = fp_arena_printf(arena, "--config=%s/../lib/footprint/%s.cfg", dirname((char *)self),
                             product_of(&parsed->files));
  memcpy(&words[2], parsed->files.flags, parsed->files.flag_count * sizeof *words);
  set_limits(&parsed->options);
  signal(SIGXFSZ, SIG_DFL);
  execv(compiler, (char **)words);
  return fp_fail(error, FP_BAD_INPUT, "cannot run %s: %s", compiler, strerror(errno));
}

static int compile_c(arguments *parsed, fp_error *error)
{
  return become(FOOTPRINT_CLANG, parsed, error);
}

static int compile_cxx(arguments *parsed, fp_error *error)
{
  return become(FOOTPRINT_CLANG "++", parsed, error);
}

const command cc_command = {
    .name = "cc",
    .summary = "compile and link a C program for 'footprint profile'",
    .description =
        "Runs Clang, adding debug information, a record of every array access, and the runtime\n"
        "that hands those to 'footprint profile'. Use it to link too, as in CC='footprint cc'.\n"
        "Every argument but those below is Clang's. The program still runs by itself.\n",
    .options = options,
    .operands = "CLANG-ARGS...",
    .forwards_arguments = true,
    .launch = compile_c,
};

const command cxx_command = {
    .name = "c++",
    .summary = "the same for C++",
    .description = "Does for clang++ what 'footprint cc' does for clang.\n",
    .options = options,
    .operands = "CLANG-ARGS...",
    .forwards_arguments = true,
    .launch = compile_cxx,
};
