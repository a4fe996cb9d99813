/* A subcommand's command line. */
#ifndef FP_TOOL_ARGUMENTS_H
#define FP_TOOL_ARGUMENTS_H

#include "command.h"
#include "database.h"
#include "support/options.h"

/* Start it zeroed, and end with fp_options_clear: the lists are in the options' arena. */
typedef struct arguments {
  fp_options options;
  fp_files files;
  const char *output;       /* NULL for standard output */
  const char *build_folder; /* NULL without -p */
  unsigned jobs;            /* 0 if not given */
  bool wants_help;
  bool is_output_standard; /* by "-o -" */
  /* Set by apply_database. */
  database build;
  bool is_whole_project;
} arguments;

/* argv[0] is the subcommand's name. */
bool parse_arguments(const command *subcommand, int argc, char **argv, arguments *parsed,
                     fp_error *error);

/* Return the text, for the caller to free. */
char *command_help(const command *subcommand);

#endif
