/* What a profile lacks, in words, for every report that is made from it. */
#ifndef FP_PROFILE_FILE_LOSSES_H
#define FP_PROFILE_FILE_LOSSES_H

#include "profile/file/profile.h"

/* A note that names each cause of lost accesses, or NULL if none were lost. */
const char *fp_loss_note(const fp_profile *profile, fp_arena *arena);

/* A note on the lines of a trace that were skipped, or NULL. */
const char *fp_skipped_lines_note(const fp_profile *profile, fp_arena *arena);

#endif
