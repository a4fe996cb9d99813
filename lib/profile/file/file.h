/* Profiles as files. docs/profiles.md describes the format. */
#ifndef FP_PROFILE_FILE_FILE_H
#define FP_PROFILE_FILE_FILE_H

#include "profile/file/profile.h"

/* Fill "profile", whose arena the caller clears, even after a failure. What is read is consistent:
 * indices are in range, strings are not NULL, and counts add up. */
bool fp_profile_read(fp_profile *profile, const char *path, fp_error *error);

/* Return the file's contents, for the caller to free. */
char *fp_profile_text(const fp_profile *profile, fp_error *error);

/* Whether a file starts as profiles do, and as no source does. It may yet be damaged. */
bool fp_is_profile(const char *path);

/* How files and reports spell an fp_measuring and an fp_object_kind. NULL ends them. */
extern const char *const fp_measuring_names[], *const fp_object_kind_names[];

#endif
