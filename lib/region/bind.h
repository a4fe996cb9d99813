/* Replacing a region's parameters by numbers. */
#ifndef FP_REGION_BIND_H
#define FP_REGION_BIND_H

#include "region/region.h"
#include "support/error.h"

/* Return a copy of "region" without the parameters whose entry in "values" (one a parameter, in
 * order) has a known origin. Symbolic steps that become numbers become strides. Loops, statements,
 * arrays and references keep their indices. Fails if the values lie outside the region's context.
 */
fp_region *fp_region_bind(const fp_region *region, const fp_parameter *values, fp_error *error);

/* The same at the region's own sizes, with its body "runs" times in a row. Each run's loops,
 * statements and references are numbered after those of the run before. */
fp_region *fp_region_repeat(const fp_region *region, unsigned runs, fp_error *error);

/* Return the first parameter that has no value, or NULL. */
const fp_parameter *fp_region_unknown_parameter(const fp_region *region);

/* Return why the model does not hold at the sizes that the region has, or NULL if it may. */
const char *fp_region_unmet_assumption(const fp_region *region, fp_arena *arena);

#endif
