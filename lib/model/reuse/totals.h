/* What a whole region touches. */
#ifndef FP_MODEL_REUSE_TOTALS_H
#define FP_MODEL_REUSE_TOTALS_H

#include "formula/formula.h"
#include "region/region.h"

/* Zeroed totals are all unknown. */
typedef struct {
  fp_formula accesses, bytes;
  fp_formula *array_bytes;
  size_t array_count;
} fp_totals;

/* "sizes" is the context of the formulas. */
fp_totals fp_region_totals(const fp_region *region, __isl_keep isl_set *sizes, fp_arena *arena);
void fp_totals_clear(fp_totals *totals);

const fp_formula *fp_totals_array(const fp_totals *totals, size_t index);

#endif
