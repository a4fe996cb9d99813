/* Affine subscripts as plain numbers, to find references that differ only by a constant. */
#ifndef FP_MODEL_MISSES_SUBSCRIPTS_H
#define FP_MODEL_MISSES_SUBSCRIPTS_H

#include "region/region.h"

typedef struct {
  unsigned rank, columns;
  const int64_t *factors; /* by subscript, then by parameter and iterator. NULL if not affine */
  int64_t constants[FP_MAX_RANK];
} fp_affine_subscripts;

fp_affine_subscripts fp_read_affine_subscripts(const fp_reference *reference, fp_arena *arena);

/* Are both affine, and alike but for their constants? */
bool fp_differ_by_constant(const fp_affine_subscripts *a, const fp_affine_subscripts *b);

/* Do the two lie in one body, and plainly run in the same iterations? */
bool fp_have_same_iterations(const fp_statement *a, const fp_statement *b);

#endif
