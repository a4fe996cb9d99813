/* Fills the profile once a run has been measured. */
#ifndef FP_PROFILE_STORE_H
#define FP_PROFILE_STORE_H

#include "profile/profiler.h"

bool fp_store_profile(fp_profiler *profiler, fp_error *error);

#endif
