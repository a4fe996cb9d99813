/* What the reports in text say of one region. */
#ifndef FP_REPORT_FINDINGS_H
#define FP_REPORT_FINDINGS_H

#include "distance/distances.h"
#include "report/misses.h"

typedef struct {
  fp_reuse_analysis reuse; /* without tables, pairs or totals if "is_abridged" */
  fp_reuse_distances distances;
  fp_miss_report misses;
  const fp_options *options;
  bool is_abridged;
} fp_findings;

/* Are the tables of these regions together too long to show, unless the options ask for them? */
bool fp_needs_abridging(fp_region *const *regions, size_t count, const fp_options *options);

/* False when out of memory. Clear the findings either way. */
bool fp_findings_make(fp_findings *findings, const fp_region *region, const fp_machine *machine,
                      const fp_options *options, bool is_abridged);
void fp_findings_clear(fp_findings *findings);

/* opening.c. Lines of these parts may need fp_print_folded. */

/* The heading, then the misses with their causes, and the next cliff. */
void fp_print_opening(const fp_findings *findings, fp_text *text);
/* "first touches of a and b", at the level that costs most. */
const char *fp_main_cause(const fp_findings *findings, fp_arena *arena);

#endif
