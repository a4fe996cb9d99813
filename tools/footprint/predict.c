#include "command.h"

#include <stddef.h>

static const char *const options[] = {"param", "scale",  "data-size", "machine", "cache",
                                      "line",  "format", "details",   "curves",  NULL};

static char *run(const fp_files *files, const fp_options *given, fp_error *error)
{
  return fp_predict_from_profiles(files->paths, files->path_count, given, error);
}

const command predict_command = {
    .name = "predict",
    .summary = "estimate the misses at a size never run, from profiles at small sizes",
    .description =
        "Fits how each reference's counts and reuse distances grow over three or more profiles,\n"
        "and estimates the misses at the size that --param, --scale or --data-size gives.\n"
        "--param needs profiles that were made with it.\n"
        "The caches are those of the largest run unless --machine or --cache is given.\n",
    .options = options,
    .profiles = "PROFILE PROFILE PROFILE...",
    .run = run,
};
