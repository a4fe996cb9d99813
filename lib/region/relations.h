/* A region's order and accesses as isl relations. Every result is the caller's to free. */
#ifndef FP_REGION_RELATIONS_H
#define FP_REGION_RELATIONS_H

#include "region/region.h"

#include <isl/schedule.h>

/* { S[i] -> Array[e] } for the instances that run. */
__isl_give isl_map *fp_reference_elements(const fp_reference *reference);

/* { S[i] -> S[trips] }: each iterator divided by its step, so that all loops run upwards by one.
 * isl is far quicker without strides. */
__isl_give isl_map *fp_statement_trips(const fp_statement *statement);

/* { S[trips] -> Array[e] } for the instances that run. */
__isl_give isl_map *fp_reference_by_trips(const fp_reference *reference);

/* The order of the source: a one-member band a loop, a sequence a body. */
__isl_give isl_schedule *fp_region_schedule(const fp_region *region);
/* The same for only the statements that use "array", or a scalar. */
__isl_give isl_schedule *fp_users_schedule(const fp_region *region, const fp_array *array);

/* Keep those of "pairs" whose second instance is in a later iteration of "loop". */
__isl_give isl_map *fp_later_along(__isl_take isl_map *pairs, const fp_loop *loop);

/* Return its first write to an array, or NULL. */
const fp_reference *fp_first_write(const fp_statement *statement);
/* The same, but a statement that writes only scalars goes with the next in its body that has one.
 */
const fp_reference *fp_placing_write(const fp_statement *statement);

/* Do references of two statements in one loop body have the same subscripts? */
bool fp_is_same_access(const fp_reference *a, const fp_reference *b);

#endif
