#include "command.h"

#include <stddef.h>

static const char *const options[] = {"function", "param",   "time-limit", MACHINE_OPTIONS,
                                      "align",    "details", "diff",       NULL};

const command annotate_command = {
    .name = "annotate",
    .summary = "write each loop nest's reuses and misses above it, as a comment",
    .description = "Writes the file with a comment above each loop nest: its reuses, working sets\n"
                   "and predicted misses. Comments from an earlier run are replaced.\n",
    .options = options,
    .reads_files = true,
    .edits_file = true,
    .run = fp_annotate_file,
};
