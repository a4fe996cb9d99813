/* Reads the lanes of a running program into a profiler. Threads take short turns, as if each had a
 * core, but no thread passes a ticket before an earlier one has been passed. */
#ifndef FP_PROFILE_MEASURE_COLLECTOR_H
#define FP_PROFILE_MEASURE_COLLECTOR_H

#include "profile/measure/profiler.h"
#include "runtime/profile/channel.h"

typedef struct fp_collector fp_collector;

fp_collector *fp_collector_new(fp_profiler *profiler, fp_error *error);

/* What a program needs in its FP_CHANNEL_VARIABLE. */
const char *fp_collector_path(const fp_collector *collector);

/* Take what has been written so far. If that is little, wait a moment for more. */
void fp_collect(fp_collector *collector);

/* Take the rest, and let any process that still runs go on unmeasured. Fail if no instrumented code
 * of "program" ran. */
bool fp_finish_collecting(fp_collector *collector, const char *program, fp_error *error);

void fp_collector_free(fp_collector *collector);

#endif
