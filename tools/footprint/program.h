/* Runs the user's program under a collector, and ends as it did. */
#ifndef FP_TOOL_PROGRAM_H
#define FP_TOOL_PROGRAM_H

#include "profile/measure/profiler.h"

/* NULL ends "words". "status" is as waitpid gives it. */
bool run_program(const char *const *words, fp_profiler *profiler, int *status, fp_error *error);

/* Die of the program's signal, or return its exit status. */
int end_as_program_did(int status);

#endif
