/* The report in text on one function. */
#ifndef FP_REPORT_FUNCTION_TEXT_H
#define FP_REPORT_FUNCTION_TEXT_H

#include "report/findings.h"
#include "report/timing.h"

/* Start it without entries, and clear its arena at the end. */
typedef struct {
  fp_arena arena;
  const fp_machine *machine;
  const fp_options *options;
  bool is_abridged;
  FP_LIST(struct fp_region_text) entries;
} fp_function_text;

/* Add an entry, which outlives the findings. */
void fp_add_region_text(fp_function_text *f, const fp_findings *findings,
                        const fp_time_report *time);
void fp_print_function(fp_function_text *f, fp_text *text);

#endif
