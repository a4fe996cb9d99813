/* The report of "footprint predict". */
#ifndef FP_REPORT_EXTRAPOLATION_H
#define FP_REPORT_EXTRAPOLATION_H

#include "profile/extrapolate/extrapolate.h"
#include "report/profile.h"

typedef struct {
  const fp_extrapolation *result;
  const fp_options *options;
  fp_arena arena;
} fp_extrapolation_report;

/* Return the report for the caller to free, or NULL. */
char *fp_render_extrapolation(const fp_extrapolation *result, const fp_options *options);

json_t *fp_extrapolation_json(fp_extrapolation_report *r);

/* An estimate in the form that other reports have. */
fp_counts fp_expected_counts(const fp_expectation *estimate, unsigned level);

/* How far the check of a level was off, as a share of the measured misses. */
double fp_check_error(const fp_expectation *estimate, unsigned level);

/* "n^2 log n", in the runs' own size. */
const char *fp_law_text(fp_extrapolation_report *r, fp_law law);

/* "b[k * n + j]" */
const char *fp_site_text(fp_extrapolation_report *r, const fp_access_site *site);

#endif
