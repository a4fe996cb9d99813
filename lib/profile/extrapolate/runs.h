/* Profiles of one program, by size. */
#ifndef FP_PROFILE_EXTRAPOLATE_RUNS_H
#define FP_PROFILE_EXTRAPOLATE_RUNS_H

#include "profile/extrapolate/growth.h"
#include "profile/file/profile.h"

typedef struct {
  const char *path;
  const fp_profile *profile;
  double size;
} fp_run;

typedef struct {
  fp_run items[FP_MAX_RUNS]; /* ascending */
  unsigned count;
  const char *name; /* of the size; NULL if that is the bytes of data touched */
  double target;
} fp_runs;

/* Given paths and profiles, find the sizes and the target that "options" ask for, and sort. */
bool fp_runs_arrange(fp_runs *runs, const fp_options *options, fp_error *error);

double fp_data_bytes(const fp_profile *profile);

/* How the data grows with the size, but for lower terms: as size^rate, or as exp(rate * size). Laws
 * are fitted to that, so that the same few powers serve whatever the size means. */
typedef struct {
  double rate;
  bool is_exponential;
} fp_data_growth;

/* These use the "count" smallest runs. */
fp_data_growth fp_runs_scale(const fp_runs *runs, unsigned count);
fp_size_axis fp_runs_axis(const fp_runs *runs, unsigned count, double target);

#endif
