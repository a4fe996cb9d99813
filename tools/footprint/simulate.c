#include "command.h"

#include <stddef.h>

static const char *const options[] = {"function", "param",  "time-limit", MACHINE_OPTIONS,
                                      "align",    "format", NULL};

const command simulate_command = {
    .name = "simulate",
    .summary = "count cache misses by running every access through LRU caches",
    .description =
        "Runs every array access of each affine loop nest through LRU caches, and counts\n"
        "misses and write-backs by level, array and reference. Every size needs a value.\n"
        "The caches are this machine's unless --machine or --cache is given.\n",
    .options = options,
    .reads_files = true,
    .run = fp_simulate_files,
};
