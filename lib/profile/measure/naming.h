/* Makes a measured profile readable by itself. */
#ifndef FP_PROFILE_MEASURE_NAMING_H
#define FP_PROFILE_MEASURE_NAMING_H

#include "profile/file/profile.h"

/* Drop the objects that were never accessed, copy each place's line from its source file, and name
 * the heap's objects. A failure shows in the profile's arena. */
void fp_name_profile(fp_profile *profile);

#endif
