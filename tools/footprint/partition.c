#include "command.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const options[] = {"function", "param",   MACHINE_OPTIONS, "align",
                                      "level",    "rates",   "pragmas",       "simulate",
                                      "format",   "details", "diff",          NULL};

static char *insert(const fp_files *files, const fp_options *given, fp_error *error)
{
  char *report = NULL;
  char *text = fp_insert_sectors(files, given, &report, error);
  if (report)
    fputs(report, stderr);
  free(report);
  return text;
}

static const command editor = {
    .reads_files = true, .names_functions = true, .edits_file = true, .run = insert};

const command partition_command = {
    .name = "partition",
    .summary = "divide a cache's ways between arrays, or among programs",
    .description =
        "Each PROGRAM is a C file, FILE:FUNCTION or a profile.\n"
        "For one, finds the arrays and the ways for the second sector of a sector cache.\n"
        "With a C file and a text report, -o or --diff writes the source with the pragmas,\n"
        "and the report goes to standard error.\n"
        "For several, divides the ways among them, and prints lines for Linux's resctrl.\n",
    .options = options,
    .reads_files = true,
    .names_functions = true,
    .profiles = "PROGRAM... [-- CLANG-FLAGS]",
    .run = fp_partition_files,
    .editor = &editor,
};
