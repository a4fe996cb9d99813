/* Reads a trace as a stream: a hexadecimal address a line, or the output of Valgrind's lackey. */
#ifndef FP_PROFILE_MEASURE_ADDRESS_TRACE_H
#define FP_PROFILE_MEASURE_ADDRESS_TRACE_H

#include "profile/measure/profiler.h"

#include <stdio.h>

/* "name" is for errors. */
bool fp_read_address_trace(fp_profiler *profiler, FILE *stream, const char *name, fp_error *error);

#endif
