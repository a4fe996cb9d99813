/* One round of measurements. */
#ifndef FP_CALIBRATE_PROBES_H
#define FP_CALIBRATE_PROBES_H

#include "calibrate/kernels.h"
#include "calibrate/team.h"

typedef struct {
  const fp_kernels *kernels;
  fp_probed *buffers;    /* one a member, large enough for all of its probes, and written */
  fp_calibration *round; /* the experiments, whose values are filled in */
} fp_laboratory;

/* A team's job, on a laboratory: run the experiments for its size. The team of one goes first, as
 * it measures the clock. */
void fp_run_experiments(const fp_teammate *member, void *laboratory);

/* Sort the values, and return their median and spread. */
fp_measured fp_summarize(double *values, unsigned count);

#endif
