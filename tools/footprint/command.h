/* The subcommands. */
#ifndef FP_TOOL_COMMAND_H
#define FP_TOOL_COMMAND_H

#include <footprint/footprint.h>

#define MACHINE_OPTIONS "machine", "cache", "tlb", "line", "latency"

struct arguments;

typedef struct command {
  const char *name;
  const char *summary;        /* one line in the list of commands */
  const char *description;    /* in its own help */
  const char *const *options; /* those of the option table that it takes; NULL ends them */
  bool reads_files;           /* of source, and so it takes Clang's flags */
  /* If it reads profiles, its operands in the usage line, such as "PROFILE...". */
  const char *profiles;
  bool names_functions; /* an operand may be FILE:FUNCTION */
  bool edits_file;      /* its output is its one input, changed, and may replace it */
  bool ranks_projects;  /* with -p, it needs no file */
  char *(*run)(const fp_files *files, const fp_options *options, fp_error *error);
  /* If set, the command that takes over when one C file is to be written, with -o or --diff. */
  const struct command *editor;
  /* In place of "run", for one that starts another program. It returns the exit status. */
  int (*launch)(struct arguments *parsed, fp_error *error);
  const char *operands;    /* in its usage, if they are not source files */
  bool forwards_arguments; /* all but its own options become the files' flags */
} command;

extern const command cc_command, cxx_command, profile_command, report_command, predict_command,
    partition_command, corun_command;
extern const command analyze_command, simulate_command, annotate_command, optimize_command,
    machine_command;

#endif
