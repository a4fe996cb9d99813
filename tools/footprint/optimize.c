#include "command.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const options[] = {"function",      "param", "time-limit", MACHINE_OPTIONS,
                                      "defensiveness", "fuse",  "shrink",     "regroup",
                                      "pad",           "diff",  NULL};

static char *run(const fp_files *files, const fp_options *given, fp_error *error)
{
  char *summary = NULL;
  char *text = fp_optimize_file(files, given, &summary, error);
  if (summary)
    fputs(summary, stderr);
  free(summary);
  return text;
}

const command optimize_command = {
    .name = "optimize",
    .summary = "rewrite a C file's loop nests so that they miss the cache less",
    .description =
        "Writes the file with each nest that can gain rewritten, and the rest untouched.\n"
        "The new loops compute the same bits. Where arrays overlap or sizes do not suit\n"
        "them, the original loops run. A summary goes to standard error.\n",
    .options = options,
    .reads_files = true,
    .edits_file = true,
    .run = run,
};
