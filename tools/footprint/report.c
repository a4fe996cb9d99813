#include "command.h"
#include "support/error.h"

#include <stddef.h>

static const char *const options[] = {"machine", "cache",  "line", "latency", "format",
                                      "details", "curves", "time", NULL};

static char *run(const fp_files *files, const fp_options *given, fp_error *error)
{
  if (files->path_count == 1)
    return fp_report_profile(files->paths[0], given, error);
  fp_fail(error, FP_BAD_USAGE, "report takes one profile, not %d", files->path_count);
  return NULL;
}

const command report_command = {
    .name = "report",
    .summary = "explain a profile's misses by source line and by data object",
    .description =
        "Reads what 'footprint profile' measured, and gives the misses by level, source line and\n"
        "data object, their causes, and what to do about them.\n"
        "The caches are those of the profiled run unless --machine or --cache is given.\n",
    .options = options,
    .profiles = "PROFILE",
    .run = run,
};
