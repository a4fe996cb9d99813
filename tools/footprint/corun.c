#include "command.h"

#include <stddef.h>

static const char *const options[] = {"function", "param",    MACHINE_OPTIONS, "align", "level",
                                      "rates",    "simulate", "format",        NULL};

const command corun_command = {
    .name = "corun",
    .summary = "predict how programs fare when they share a cache",
    .description =
        "Each PROGRAM is a C file, FILE:FUNCTION or a profile. Predicts each one's share\n"
        "of the cache and its miss ratio when all run together, suggests its defensiveness,\n"
        "and ranks the pairs. All make accesses at the same rate unless --rates is given.\n",
    .options = options,
    .reads_files = true,
    .names_functions = true,
    .profiles = "PROGRAM PROGRAM... [-- CLANG-FLAGS]",
    .run = fp_corun_files,
};
