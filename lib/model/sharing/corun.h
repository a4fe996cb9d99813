/* Programs that share one LRU cache and no data, predicted from what each does alone (after Xiang
 * et al.). Each keeps a steady rate of accesses, and starts again on new data when it ends. */
#ifndef FP_MODEL_SHARING_CORUN_H
#define FP_MODEL_SHARING_CORUN_H

#include "model/sharing/workload.h"

/* The reuses of about one reuse time, by the steps of their set that their own program fills. */
typedef struct {
  double time, weight;
  double by_steps[FP_MAX_STEPS + 2];
  double shorter_time, longer_weight; /* weight * time of the classes before; weight of the rest */
} fp_time_class;

enum { FP_WINDOW_OCTAVES = 64 };

typedef struct {
  const fp_workload *workload;
  fp_approximation by_steps[FP_MAX_STEPS + 1]; /* its miss ratio alone in so much of the cache */
  FP_LIST(fp_time_class) classes;              /* ascending */
  /* By the octave of a window's lines: how much more they crowd than if spread evenly. */
  double unevenness[FP_WINDOW_OCTAVES];
} fp_tenant;

/* The workload makes at least one access. */
fp_tenant fp_tenant_of(const fp_workload *workload, fp_arena *arena);

typedef struct {
  fp_approximation alone, together; /* miss ratios */
  fp_approximation share;           /* of the cache */
  double defensiveness;
} fp_tenancy;

/* Fill in a result for each of the group. */
void fp_predict_corun(const fp_tenant *const *group, size_t count, fp_tenancy *results);

#endif
