/* Fills the profile once a run has been measured. */
#ifndef FP_PROFILE_MEASURE_STORE_H
#define FP_PROFILE_MEASURE_STORE_H

#include "profile/measure/profiler.h"

bool fp_store_profile(fp_profiler *profiler, fp_error *error);

#endif
