/* Cliffs: the sizes at which a regime begins, in a given cache. */
#ifndef FP_MODEL_REGIMES_CLIFFS_H
#define FP_MODEL_REGIMES_CLIFFS_H

#include "model/regimes/result.h"

/* The distance fits while the variables in "varied" (a bit each) all equal "value" or less, and its
 * others have their known values. Those in "held" are the others that lead in it. */
typedef struct {
  const fp_regime *regime; /* that begins: the one asked for, or its like in another case */
  uint32_t varied, held;
  int64_t value;
  int64_t end;      /* of a gradual rise; otherwise "value" */
  double factor;    /* by which the misses rise */
  uint32_t product; /* if set, the value is these variables' product; "varied" has one of them */
} fp_cliff;

typedef struct {
  fp_cliff items[2 * FP_MAX_FORMULA_SIZES];
  unsigned count;
} fp_cliffs;

/* If the distance has unknown sizes, they vary together. Otherwise each size in it gives a cliff of
 * its own, unless the others alone overflow the cache. If that leaves none, they too vary together.
 * A rise of less than 15% is no cliff, and a cache with other lines has none. */
fp_cliffs fp_find_cliffs(const fp_reuse_distances *distances, const fp_regime *regime,
                         const fp_cache *cache);

/* A cliff in one length whose start is known is best told by its end. Return the name by which to
 * call "variable", and add to "value" what that takes. */
const char *fp_cliff_name(const fp_reuse_distances *distances, const fp_cliff *cliff,
                          unsigned variable, int64_t *value, fp_arena *arena);

#endif
