#include "command.h"

#include <stddef.h>

static const char *const options[] = {
    "function", "param", "time-limit", MACHINE_OPTIONS, "align", "format", "pairs",   "details",
    "curves",   "tiles", "tile-order", "regroup",       "pad",   "time",   "threads", NULL};

const command analyze_command = {
    .name = "analyze",
    .summary = "derive each loop nest's reuses, working sets and footprint as formulas",
    .description =
        "Finds the affine loop nests in C files, and gives for each loop the reuses that it\n"
        "carries and the data that one iteration touches, as formulas in the sizes.\n"
        "Loops that cannot be modelled are listed with the reason.\n"
        "With -p and no file, ranks the nests of the whole build by their predicted cost.\n",
    .options = options,
    .reads_files = true,
    .ranks_projects = true,
    .run = fp_analyze_files,
};
