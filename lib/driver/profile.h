/* "footprint report": from a profile to its misses, and to what they suggest. */
#ifndef FP_DRIVER_PROFILE_H
#define FP_DRIVER_PROFILE_H

#include "report/profile.h"

/* Return the report for the caller to free, or NULL. "path" only names the profile. */
char *fp_render_profile(const fp_profile *profile, const char *path, const fp_options *options,
                        fp_error *error);

/* The stages, in order. Each may fail only through the arena. */
void fp_count_cells(fp_profile_report *r);
void fp_find_next_steps(fp_profile_report *r);
void fp_time_transfers(fp_profile_report *r);

#endif
