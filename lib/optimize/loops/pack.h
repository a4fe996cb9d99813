/* Copying a tile of an array into a dense buffer, laid out in the order that the tile reads it. */
#ifndef FP_OPTIMIZE_LOOPS_PACK_H
#define FP_OPTIMIZE_LOOPS_PACK_H

#include "optimize/loops/band.h"

/* Add a buffer and a copy for "stream" to "plan", and redirect its references. Return the copy's
 * domain. It has the statements' dimensions; those of loops that it does not use are 0. */
__isl_give isl_set *fp_pack_stream(const fp_band *band, const fp_variant *variant,
                                   const fp_stream *stream, fp_plan *plan);

/* Return a name for a buffer that stands for "array", which nothing else has. */
const char *fp_buffer_name(const fp_region *region, const fp_array *array, const char *role,
                           fp_plan *plan);
/* { S[i] -> Buffer[] } for a buffer of rank 0. */
__isl_give isl_map *fp_only_element(const fp_statement *statement, const fp_buffer *buffer);
int64_t fp_buffer_bytes(const fp_buffer *buffer);

#endif
