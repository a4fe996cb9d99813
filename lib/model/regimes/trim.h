/* Formulas keep the terms that matter at some size at which a reader would use them. */
#ifndef FP_MODEL_REGIMES_TRIM_H
#define FP_MODEL_REGIMES_TRIM_H

#include "model/regimes/result.h"

/* The usual sizes, and the least ones that matter: all lowered together, and known ones moved in
 * turn. */
typedef struct {
  fp_values points[FP_MAX_FORMULA_SIZES + 2];
  size_t count;
} fp_size_range;

/* The sizes at which "factor" times "distance" exceeds the first cache. No distance means any size.
 */
fp_size_range fp_sizes_beyond(const fp_reuse_distances *distances, fp_terms distance,
                              double factor);

/* Results are in the arena of "distances". */
fp_terms fp_trimmed_distance(fp_reuse_distances *distances, fp_terms terms,
                             const fp_size_range *range);
fp_terms fp_trimmed_lines(fp_reuse_distances *distances, fp_terms terms,
                          const fp_size_range *range);

#endif
