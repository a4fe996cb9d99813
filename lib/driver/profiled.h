/* A workload from a profile. */
#ifndef FP_DRIVER_PROFILED_H
#define FP_DRIVER_PROFILED_H

#include "model/sharing/workload.h"
#include "profile/file/profile.h"

/* "cache" has the profile's line size. Nothing in "workload" points into the profile. Running out
 * of memory shows in the arena. */
void fp_workload_from_profile(fp_workload *workload, const fp_profile *profile,
                              const fp_cache *cache, fp_arena *arena);

/* The same without arrays, and closer. False unless the run looked into the sets of this cache. */
bool fp_workload_from_depths(fp_workload *workload, const fp_profile *profile,
                             const fp_cache *cache, fp_arena *arena);

#endif
