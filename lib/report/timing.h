/* Predicted time. Its text and its HTML are made from its JSON. */
#ifndef FP_REPORT_TIMING_H
#define FP_REPORT_TIMING_H

#include "model/time/predict.h"
#include "model/time/traffic.h"
#include "report/json.h"
#include "support/text.h"

/* Both are NULL unless the machine is calibrated. */
typedef struct {
  const fp_time_prediction *prediction;
  const char *obstacle; /* why there is none */
} fp_time_report;

/* {"seconds", "exact", "error", "bound", "busy"} */
json_t *fp_json_time(const fp_time *time, const fp_machine *machine);

/* With a calibrated machine, add "time" or "no_time" to a region's object. */
bool fp_json_add_time(json_t *object, const fp_time_report *report, const fp_machine *machine);

/* In the same case, print that. */
void fp_print_time(const fp_time_report *report, const fp_machine *machine, fp_text *text);

/* "~1.25 ms" */
const char *fp_seconds_text(double seconds, fp_arena *arena);

/* "120 modified, 8 shared", of a team's object. */
const char *fp_exchanges_text(const json_t *team, fp_arena *arena);

/* A sentence on the peak in a "time" object, and what it assumes. */
const char *fp_peak_text(const json_t *time, fp_arena *arena);

#endif
