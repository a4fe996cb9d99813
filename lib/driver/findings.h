/* The stages that a report on one region needs. The caller gives them a budget. */
#ifndef FP_DRIVER_FINDINGS_H
#define FP_DRIVER_FINDINGS_H

#include "report/findings.h"
#include "report/timing.h"

/* Are the tables of these regions together too long to show, unless the options ask for them? */
bool fp_needs_abridging(fp_region *const *regions, size_t count, const fp_options *options);

/* False when out of memory. Clear the findings either way. */
bool fp_findings_make(fp_findings *findings, const fp_region *region, const fp_machine *machine,
                      const fp_options *options, bool is_abridged);
void fp_findings_clear(fp_findings *findings);

/* The result is in "arena". */
fp_time_report fp_time_report_make(const fp_miss_report *misses, const fp_options *options,
                                   fp_arena *arena);

#endif
