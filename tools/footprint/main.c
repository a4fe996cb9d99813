/* The footprint command: picks the subcommand, and turns its result into output and a status. */
#include "api/project.h"
#include "arguments.h"
#include "colour.h"
#include "output.h"
#include "profile/file/file.h"
#include "project.h"
#include "support/text.h"

#include <clang-c/Index.h>
#include <fnmatch.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const command *const commands[] = {&analyze_command,   &simulate_command, &annotate_command,
                                          &optimize_command,  &cc_command,       &cxx_command,
                                          &profile_command,   &report_command,   &predict_command,
                                          &partition_command, &corun_command,    &machine_command};

/* Takes "text", which is NULL after a failure. */
static void deliver(const char *path, char *text, fp_error *error)
{
  if (text)
    write_output(path, text, error);
  else
    fp_fail_memory(error); /* unless a cause was given */
  free(text);
}

static char *overview(void)
{
  fp_text text = {0};
  fp_text_printf(&text, "usage: footprint COMMAND [OPTIONS] FILE... [-- CLANG-FLAGS]\n"
                        "       footprint --version\n\ncommands:\n");
  for (size_t i = 0; i < FP_LENGTH(commands); i++)
    fp_text_printf(&text, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fp_text_printf(&text, "\n'footprint COMMAND --help' lists a command's options.\n");
  return fp_text_finish(&text);
}

static char *version(void)
{
  fp_text text = {0};
  fp_text_printf(&text, "footprint %s\n", fp_version());
  return fp_text_finish(&text);
}

static const command *find_command(const char *name, fp_error *error)
{
  for (size_t i = 0; i < FP_LENGTH(commands); i++)
    if (strcmp(commands[i]->name, name) == 0)
      return commands[i];
  fp_fail(error, FP_BAD_USAGE, "unknown %s '%s' (see 'footprint --help')",
          name[0] == '-' ? "option" : "command", name);
  return NULL;
}

static void print_warning(const char *message, void *user)
{
  (void)user;
  fprintf(stderr, "%s\n", message);
}

/* The build and the check of the output know only files. */
static bool drop_functions(fp_files *files, fp_arena *arena, fp_error *error)
{
  const char **paths = FP_NEW_ARRAY(arena, const char *, files->path_count);
  for (int i = 0; paths && i < files->path_count; i++)
    paths[i] = fp_operand_path(files->paths[i], arena);
  files->paths = paths;
  return !arena->failed || fp_fail_memory(error);
}

/* libclang recovers from a crash in its parser, but from a full stack only if its handler has
 * another. That is set up for this thread, so the parser must run here. */
static void survive_deep_syntax(void)
{
  static char spare[1 << 17];
  struct sigaction action;
  clang_disposeIndex(clang_createIndex(0, 0)); /* installs the handler */
  stack_t stack;
  if (sigaltstack(NULL, &stack) != 0 || sigaction(SIGSEGV, NULL, &action) != 0)
    return;
  if (stack.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, NULL);
  setenv("LIBCLANG_NOTHREADS", "1", 1);
}

static void run_parsed(const command *subcommand, arguments *parsed, fp_error *error)
{
  const char *const *operands = parsed->files.paths;
  if (subcommand->names_functions && !drop_functions(&parsed->files, &parsed->options.arena, error))
    return;
  if (subcommand->reads_files)
    survive_deep_syntax();
  if (parsed->build_folder && !apply_database(parsed, error))
    return;
  bool has_input = subcommand->reads_files || subcommand->profiles;
  /* "footprint machine" may update its file in place. */
  const char *machine_file = has_input ? parsed->options.machine : NULL;
  parsed->files.warn = print_warning;
  fp_files spared = subcommand->edits_file && !parsed->options.diff ? (fp_files){0} : parsed->files;
  if (!check_output(parsed->output, &spared, machine_file, error) ||
      !check_output(parsed->output, &(fp_files){0}, parsed->build.path, error))
    return;
  parsed->files.paths = subcommand->names_functions ? operands : parsed->files.paths;
  char *text = parsed->is_whole_project ? analyze_project(parsed, error)
                                        : subcommand->run(&parsed->files, &parsed->options, error);
  bool is_coloured = !parsed->output && wants_colour();
  if (is_coloured && parsed->options.diff)
    text = colour_patch(text);
  else if (is_coloured && has_input && !subcommand->edits_file &&
           parsed->options.format == FP_FORMAT_TEXT)
    text = colour_report(text);
  deliver(parsed->output, text, error);
}

static bool wants_editor(const command *subcommand, const arguments *parsed)
{
  bool writes_source = parsed->output && parsed->options.format == FP_FORMAT_TEXT &&
                       parsed->files.path_count == 1 && !fp_is_profile(parsed->files.paths[0]);
  return subcommand->editor && (writes_source || parsed->options.diff);
}

static int run_command(int argc, char **argv, fp_error *error)
{
  const command *subcommand = find_command(argv[0], error);
  arguments parsed = {0};
  int status = 0;
  if (subcommand && parse_arguments(subcommand, argc, argv, &parsed, error)) {
    if (parsed.wants_help)
      deliver(NULL, command_help(subcommand), error);
    else if (subcommand->launch)
      status = subcommand->launch(&parsed, error);
    else
      run_parsed(wants_editor(subcommand, &parsed) ? subcommand->editor : subcommand, &parsed,
                 error);
  }
  fp_options_clear(&parsed.options);
  return status;
}

/* Return the status of a program that the command ran, or 0. */
static int dispatch(int argc, char **argv, fp_error *error)
{
  if (argc < 2) {
    fp_fail(error, FP_BAD_USAGE, "no command (see 'footprint --help')");
  } else if (argc > 2 && strcmp(argv[1], "help") == 0) {
    const command *subcommand = find_command(argv[2], error);
    deliver(NULL, subcommand ? command_help(subcommand) : NULL, error);
  } else if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
             strcmp(argv[1], "-h") == 0) {
    deliver(NULL, overview(), error);
  } else if (strcmp(argv[1], "--version") == 0) {
    deliver(NULL, version(), error);
  } else {
    return run_command(argc - 1, argv + 1, error);
  }
  return 0;
}

/* A run touches thousands of fresh pages, and a fault for each costs a twentieth of its time. So
 * the heap grows in large steps, of which the first asks for huge pages. */
static void prepare_heap(void)
{
  enum { STEP = 64 << 20, LARGEST_IN_HEAP = 16 << 20, HUGE_PAGE = 2 << 20 };
  if (!mallopt(M_TOP_PAD, STEP) || !mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP))
    return;
  char *begin = sbrk(0);
  void *volatile growth = malloc(HUGE_PAGE);
  char *end = sbrk(0);
  if (end > begin)
    madvise(begin, (size_t)(end - begin), MADV_HUGEPAGE);
  free(growth);
}

int main(int argc, char **argv)
{
  fp_error error = {0};
  signal(SIGXFSZ, SIG_IGN); /* a file too large is then a failed write, which cleans up */
  prepare_heap();
  int status = dispatch(argc, argv, &error);
  /* Editors look for "file:line:column:" at the start of the line. */
  bool has_place =
      fnmatch("*:[0-9]*:[0-9]*: *", error.message, 0) == 0 && error.status == FP_BAD_INPUT;
  if (error.status != FP_OK)
    fprintf(stderr, "%s%s\n", has_place ? "" : "footprint: ", error.message);
  return error.status != FP_OK ? (int)error.status : status;
}
