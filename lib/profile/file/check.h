/* The rules that a profile obeys, so that those who use one need no checks of their own. */
#ifndef FP_PROFILE_FILE_CHECK_H
#define FP_PROFILE_FILE_CHECK_H

#include "profile/file/profile.h"

/* No count is larger, nor is the sum of a histogram or of all cells: a few can safely be added. */
#define FP_MAX_PROFILE_COUNT (INT64_C(1) << 56)

/* The error names the field, as the file spells it. */
bool fp_profile_check(const fp_profile *profile, fp_error *error);

#endif
