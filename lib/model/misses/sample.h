/* Judging enough of a region's accesses to speak for all of them. */
#ifndef FP_MODEL_MISSES_SAMPLE_H
#define FP_MODEL_MISSES_SAMPLE_H

#include "model/misses/strata.h"

typedef struct {
  /* Their weights add up to about the number of accesses, and those of a family's first touches to
   * exactly its lines. */
  FP_LIST(fp_verdict) verdicts;
  /* Standard deviations, by the judge's caches. */
  double miss_deviations[FP_MAX_CACHES], write_back_deviations[FP_MAX_CACHES];
} fp_sample;

/* Sample the strata until the misses are known to a fraction of a percent, or "work" is spent.
 * "family_lines" has the lines that each family touches. */
fp_sample fp_sample_strata(fp_judge *judge, const fp_stratum_list *strata,
                           const double *family_lines, int64_t work, fp_arena *arena);

/* Judge every access, each with weight 1. For small regions, where sampling would cost as much. If
 * it is too much work after all, the judge is left inexact and the sample is of no use. */
fp_sample fp_sample_all(fp_judge *judge, fp_arena *arena);

#endif
