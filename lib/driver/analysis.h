/* The report of "footprint analyze" and print<footprint>. */
#ifndef FP_DRIVER_ANALYSIS_H
#define FP_DRIVER_ANALYSIS_H

#include "machine/machine.h"
#include "region/unit.h"

/* Analyse the unit's regions, and return the report in options->format for the caller to free. A
 * region that is too much work joins the unit's skipped loops, and may add a warning. */
char *fp_report_analysis(fp_unit *unit, const fp_machine *machine, const fp_options *options,
                         fp_error *error);

/* One iteration of a loop, in formulas. Piecewise ones read "a if c; b if d". */
typedef struct {
  const fp_loop *loop;
  const char *working_set_bytes, *references_per_iteration;
  FP_LIST(const char *) reuses; /* "A[i][k] -> A[i][k]" */
  /* One for each of those; "?" if it is unknown. */
  FP_LIST(const char *) distance_bytes, distance_lines, iterations;
} fp_loop_summary;

/* Return a summary for each of the region's loops, in order, in "arena". A formula that could not
 * be found is NULL. */
fp_loop_summary *fp_summarize_loops(const fp_region *region, const fp_machine *machine,
                                    fp_arena *arena);

#endif
