/* The distance of a kind of reuse, from reuses of that kind at several places in the loops. */
#ifndef FP_MODEL_REGIMES_SURVEY_H
#define FP_MODEL_REGIMES_SURVEY_H

#include "model/regimes/reuses.h"

/* So short a distance that does not grow with the sizes fits any cache. */
enum { FP_LINES_THAT_ALWAYS_FIT = 24 };

/* Distances within this ratio count as one. */
#define FP_ALIKE 1.05

typedef struct {
  fp_reuse_measure central, longest; /* the same unless it varies */
  double short_lines; /* at the typical sizes: all but a sixteenth of the reuses are this long */
  bool varies;
} fp_distance_range;

/* Where a reuse of the kind was found. */
typedef struct {
  fp_reuse_query query;
  fp_pattern pattern;
} fp_witness;

typedef bool fp_reuse_test(const fp_distance_model *model, const fp_reuse *reuse, const void *user);

/* Return the pattern number "index" of those with which to look for reuses at "level": a few inner
 * ones, and then ends of the loops, where halos lie. */
enum { FP_SEARCH_PATTERNS = 7 };
fp_pattern fp_search_pattern(unsigned index, unsigned level);

/* The witnesses take turns. False if none of them could be measured. */
bool fp_survey_distance(fp_distance_model *model, const fp_witness *witnesses, unsigned count,
                        fp_reuse_test *is_of_kind, const void *user, fp_distance_range *distance);

bool fp_always_fits(const fp_distance_model *model, fp_terms lines);

#endif
