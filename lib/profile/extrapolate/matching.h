/* The same reference in several runs. */
#ifndef FP_PROFILE_EXTRAPOLATE_MATCHING_H
#define FP_PROFILE_EXTRAPOLATE_MATCHING_H

#include "profile/extrapolate/runs.h"

typedef FP_LIST(const fp_cell *) fp_cell_list;

typedef struct {
  const fp_access_site *site; /* in the largest run that has it */
  const fp_object *object;    /* NULL if there are several */
  fp_cell_list cells[FP_MAX_RUNS];
} fp_match;

typedef FP_LIST(fp_match) fp_matches;

/* Match sites by their place in the source, which other values of macros leave alone. Fail if the
 * runs are of different programs. Traces whose instructions do not match are taken as a whole.
 * A site has a match for each large object that all runs have, and one for the rest. */
bool fp_match_sites(fp_matches *matches, const fp_runs *runs, fp_arena *arena, fp_error *error);

double fp_cells_accesses(const fp_cell_list *cells);

#endif
