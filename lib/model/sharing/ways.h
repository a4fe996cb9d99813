/* Dividing a cache's ways among programs, as Linux's resctrl can. */
#ifndef FP_MODEL_SHARING_WAYS_H
#define FP_MODEL_SHARING_WAYS_H

#include "model/sharing/corun.h"

typedef struct {
  unsigned ways[FP_MAX_PROGRAMS];
  uint64_t masks[FP_MAX_PROGRAMS];     /* contiguous, and disjoint */
  fp_tenancy sharing[FP_MAX_PROGRAMS]; /* without a division */
  fp_approximation divided, undivided; /* miss ratios of all accesses, at the programs' rates */
  bool gains;                          /* by more than the error */
} fp_way_plan;

/* Find the division with the fewest misses. The cache has at least a way for each program. */
fp_way_plan fp_plan_ways(const fp_tenant *tenants, size_t count);

#endif
