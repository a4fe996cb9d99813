/* How a count or a distance grows with the size of a run. */
#ifndef FP_PROFILE_EXTRAPOLATE_GROWTH_H
#define FP_PROFILE_EXTRAPOLATE_GROWTH_H

#include <stdbool.h>

enum { FP_MAX_RUNS = 32 };

/* The index of the largest of "count" runs, which is in range whatever the count. */
static inline unsigned fp_last_run(unsigned count)
{
  return count >= 1 && count <= FP_MAX_RUNS ? count - 1 : 0;
}

/* The logarithms of the runs' sizes, ascending, and of the size to predict. */
typedef struct {
  unsigned count;
  double sizes[FP_MAX_RUNS], target;
} fp_size_axis;

/* Distances never shrink, or grow faster than the data. */
typedef enum { FP_GROWING_COUNT, FP_GROWING_DISTANCE } fp_growing;

/* The leading term, size^power, perhaps times log(size). */
typedef struct {
  double power;
  bool has_log;
} fp_law;

typedef struct {
  double value;  /* at the target */
  double doubt;  /* its relative uncertainty, from the laws that fit about as well */
  double misfit; /* of the best law to the runs: the root mean square of relative residuals */
  fp_law law;
} fp_growth;

/* Extrapolate one value for each run. Runs up to the last whose value is 0 are left out. */
fp_growth fp_growth_fit(const fp_size_axis *axis, const double *values, fp_growing kind);

/* The same for part of a count that grows by "whole", and so cannot outgrow that for ever. */
fp_growth fp_growth_fit_part(const fp_size_axis *axis, const double *values, fp_law whole);

/* A quick measure of how far positive values are from a simple law, in the units of "misfit". */
double fp_growth_roughness(const fp_size_axis *axis, const double *values, fp_growing kind);

/* "axis" without its "first" smallest runs. */
fp_size_axis fp_axis_from(const fp_size_axis *axis, unsigned first);

#endif
