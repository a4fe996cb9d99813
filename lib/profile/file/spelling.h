/* How the source spells an access, from one line of it and a column. */
#ifndef FP_PROFILE_FILE_SPELLING_H
#define FP_PROFILE_FILE_SPELLING_H

#include "profile/file/profile.h"

typedef struct {
  const char *start; /* in the place's text */
  size_t length;     /* 0 if the line does not show it */
} fp_excerpt;

/* Clang places the load of an element at its start, that of a member at its name, and a store or an
 * update at its operator. */
fp_excerpt fp_access_spelling(const fp_code_place *place);

#endif
