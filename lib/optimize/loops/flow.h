/* Where the values of a scalar or an array come from in the source order. Every write is taken to
 * happen. */
#ifndef FP_OPTIMIZE_LOOPS_FLOW_H
#define FP_OPTIMIZE_LOOPS_FLOW_H

#include "region/region.h"

#include <isl/union_map.h>
#include <isl/union_set.h>

/* A write that may not happen passes on the value from before, as a read and a write would. */
static inline bool fp_needs_value(const fp_reference *reference)
{
  return reference->kind == FP_READ || reference->is_conditional;
}

/* { Writer[i] -> Reader[j] }: each reference that needs a value, and the last write by an earlier
 * instance. */
__isl_give isl_union_map *fp_scalar_flow(const fp_region *region, const fp_array *scalar);

/* { Writer[i] }: the instance whose value the scalar has after the region, if any. */
__isl_give isl_union_set *fp_scalar_last_write(const fp_region *region, const fp_array *scalar);

/* { [Writer[i] -> Reader[j]] -> Array[e] }: the same for each element, within "nest". Sets
 * "is_closed" if every read there has such a write. */
__isl_give isl_union_map *fp_array_flow(const fp_region *region, const fp_loop *nest,
                                        const fp_array *array, bool *is_closed);

/* { Writer[i] -> Array[e] }: the last write in "nest" to each element. */
__isl_give isl_union_map *fp_array_last_writes(const fp_region *region, const fp_loop *nest,
                                               const fp_array *array);

#endif
