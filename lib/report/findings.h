/* What the reports in text say of one region. */
#ifndef FP_REPORT_FINDINGS_H
#define FP_REPORT_FINDINGS_H

#include "model/regimes/result.h"
#include "report/misses.h"

typedef struct {
  fp_reuse_analysis reuse; /* without tables, pairs or totals if "is_abridged" */
  fp_reuse_distances distances;
  fp_miss_report misses;
  double stream_share; /* of the costliest level's misses, that a prefetcher sees coming */
  const fp_options *options;
  bool is_abridged;
} fp_findings;

/* opening.c. Lines of these parts may need fp_print_folded. */

/* The heading, then the misses with their causes, and the next cliff. */
void fp_print_opening(const fp_findings *findings, fp_text *text);
/* "first touches of a and b", at the level that costs most. */
const char *fp_main_cause(const fp_findings *findings, fp_arena *arena);

/* Are set conflicts among the causes that it names? */
bool fp_has_many_conflicts(const fp_counts *counts);

#endif
