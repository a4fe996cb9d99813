/* Reuse times, and the footprint function that follows from them (Xiang et al.). */
#ifndef FP_PROFILE_MEASURE_FOOTPRINTS_H
#define FP_PROFILE_MEASURE_FOOTPRINTS_H

#include "profile/measure/sampling.h"

/* "meter" saw every access, or the bursts of "sampling" if that is not NULL. */
void fp_store_footprints(const fp_meter *meter, const fp_sampling *sampling, int64_t accesses,
                         fp_profile *profile);

#endif
