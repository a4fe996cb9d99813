#include "arguments.h"

#include "support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for a file, and for an option of the table. */
enum { FILE_NAME = 1, FROM_TABLE = 256 };

enum { MAX_JOBS = 1024 };

static bool takes(const command *subcommand, const fp_option *option)
{
  for (const char *const *name = subcommand->options; *name; name++)
    if (strcmp(*name, option->name) == 0)
      return true;
  return false;
}

static struct option *long_options(const command *subcommand, fp_arena *arena)
{
  FP_LIST(struct option) list = {0};
  const fp_option *table = fp_option_table();
  for (int i = 0; table[i].name; i++)
    if (takes(subcommand, &table[i]))
      (void)FP_PUSH(arena, list,
                    (struct option){table[i].name,
                                    table[i].argument ? required_argument : no_argument, NULL,
                                    FROM_TABLE + i});
  (void)FP_PUSH(arena, list, (struct option){"output", required_argument, NULL, 'o'});
  if (subcommand->ranks_projects)
    (void)FP_PUSH(arena, list, (struct option){"jobs", required_argument, NULL, 'j'});
  (void)FP_PUSH(arena, list, (struct option){"help", no_argument, NULL, 'h'});
  (void)FP_PUSH(arena, list, (struct option){0});
  return list.items;
}

static bool reject(const command *subcommand, int code, const char *word, fp_error *error)
{
  if (code == ':')
    return fp_fail(error, FP_BAD_USAGE, "option '%s' needs a value", word);
  if (optopt >= FROM_TABLE)
    return fp_fail(error, FP_BAD_USAGE, "option '--%s' takes no value",
                   fp_option_table()[optopt - FROM_TABLE].name);
  return fp_fail(error, FP_BAD_USAGE, "unknown option '%s' (see 'footprint %s --help'%s)", word,
                 subcommand->name, subcommand->reads_files ? "; Clang's flags go after '--'" : "");
}

static const char *short_options(const command *subcommand)
{
  if (!subcommand->reads_files)
    return "-:ho:";
  return subcommand->ranks_projects ? "-:ho:I:D:p:j:" : "-:ho:I:D:p:";
}

static bool parse_jobs(const char *word, unsigned *jobs, fp_error *error)
{
  char *end = NULL;
  long count = strtol(word, &end, 10);
  *jobs = (unsigned)count;
  return (!*end && count >= 1 && count <= MAX_JOBS) ||
         fp_fail(error, FP_BAD_USAGE, "jobs '%s': expected a number from 1 to %d", word, MAX_JOBS);
}

static bool check_files(const command *subcommand, const arguments *parsed, fp_error *error)
{
  const fp_files *files = &parsed->files;
  if (subcommand->reads_files)
    return files->path_count > 0 || (subcommand->ranks_projects && parsed->build_folder) ||
           fp_fail(error, FP_BAD_USAGE, "no input file (see 'footprint %s --help')",
                   subcommand->name);
  if (subcommand->profiles)
    return files->path_count > 0 ||
           fp_fail(error, FP_BAD_USAGE, "no profile (see 'footprint %s --help')", subcommand->name);
  return subcommand->launch || (!files->path_count && !files->flag_count) ||
         fp_fail(error, FP_BAD_USAGE,
                 "unexpected '%s': name a machine with --machine, and the output with -o",
                 files->path_count ? files->paths[0] : files->flags[0]);
}

/* getopt cannot leave unknown options as they are. */
static bool pick_own_options(const command *subcommand, int argc, char **argv, const char **flags,
                             arguments *parsed, fp_error *error)
{
  parsed->wants_help = argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
  for (int i = 1; i < argc; i++) {
    const char *equals = strchrnul(argv[i], '=');
    const char *name = strncmp(argv[i], "--", 2) == 0
                           ? fp_arena_printf(&parsed->options.arena, "%.*s",
                                             (int)(equals - argv[i] - 2), argv[i] + 2)
                           : "";
    if (!takes(subcommand, &(fp_option){.name = name}))
      flags[parsed->files.flag_count++] = argv[i];
    else if (!fp_options_set(&parsed->options, name, *equals ? equals + 1 : argv[++i], error))
      return false;
  }
  return true;
}

bool parse_arguments(const command *subcommand, int argc, char **argv, arguments *parsed,
                     fp_error *error)
{
  fp_arena *arena = &parsed->options.arena;
  fp_files *files = &parsed->files;
  const struct option *table = long_options(subcommand, arena);
  const char **paths = FP_NEW_ARRAY(arena, const char *, argc);
  const char **flags = FP_NEW_ARRAY(arena, const char *, 2 * (size_t)argc);
  if (arena->failed)
    return fp_fail_memory(error);
  *files = (fp_files){.paths = paths, .flags = flags};
  if (subcommand->forwards_arguments)
    return pick_own_options(subcommand, argc, argv, flags, parsed, error);

  /* The leading '-' keeps the words in order, so that those left at the end followed "--". */
  while (!parsed->wants_help) {
    const char *word = argv[optind];
    int code = getopt_long(argc, argv, short_options(subcommand), table, NULL);
    if (code == -1)
      break;
    if (code == FILE_NAME) {
      paths[files->path_count++] = optarg;
    } else if (code == 'I' || code == 'D') {
      flags[files->flag_count++] = code == 'I' ? "-I" : "-D";
      flags[files->flag_count++] = optarg;
    } else if (code == 'o') {
      parsed->is_output_standard = strcmp(optarg, "-") == 0;
      parsed->output = parsed->is_output_standard ? NULL : optarg;
    } else if (code == 'p') {
      parsed->build_folder = optarg;
    } else if (code == 'j') {
      if (!parse_jobs(optarg, &parsed->jobs, error))
        return false;
    } else if (code == 'h') {
      parsed->wants_help = true;
    } else if (code < FROM_TABLE) {
      return reject(subcommand, code, word, error);
    } else if (!fp_options_set(&parsed->options, fp_option_table()[code - FROM_TABLE].name, optarg,
                               error)) {
      return false;
    }
  }
  while (optind < argc && subcommand->profiles && !subcommand->reads_files)
    paths[files->path_count++] = argv[optind++];
  while (optind < argc)
    flags[files->flag_count++] = argv[optind++];
  return parsed->wants_help || check_files(subcommand, parsed, error);
}

static void describe(fp_text *text, const char *usage, const char *help)
{
  fp_text_printf(text, "  %-30s  %s\n", usage, help);
}

char *command_help(const command *subcommand)
{
  fp_arena arena = {0};
  fp_text text = {0};
  const char *files =
      subcommand->edits_file ? " FILE [-- CLANG-FLAGS]" : " FILE... [-- CLANG-FLAGS]";
  files = subcommand->reads_files ? files : "";
  if (subcommand->profiles || subcommand->operands)
    files = fp_arena_printf(&arena, " %s",
                            subcommand->profiles ? subcommand->profiles : subcommand->operands);
  fp_text_printf(&text, "usage: footprint %s [OPTIONS]%s\n\n%s\noptions:\n", subcommand->name,
                 files, subcommand->description);
  for (const fp_option *option = fp_option_table(); option->name; option++)
    if (takes(subcommand, option))
      describe(&text,
               fp_arena_printf(&arena, "--%s %s", option->name,
                               option->argument ? option->argument : ""),
               option->help);
  if (subcommand->reads_files) {
    describe(&text, "-I DIR", "search DIR for headers");
    describe(&text, "-D NAME[=VALUE]", "define a macro");
    describe(&text, "-p BUILD-DIR", "take each file's flags from compile_commands.json there");
  }
  if (subcommand->ranks_projects)
    describe(&text, "-j, --jobs N",
             "of a whole build, analyse N files at once (default: all cores)");
  if (!subcommand->forwards_arguments)
    describe(&text, "-o, --output FILE",
             subcommand->edits_file ? "write to FILE, which may be the input"
                                    : "write the result to FILE");
  describe(&text, "-h, --help", "show this help");
  fp_arena_clear(&arena);
  return fp_text_finish(&text);
}
