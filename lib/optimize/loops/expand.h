/* What a blocking expands: finding the scalars, and shaping the buffers of scalars and arrays. */
#ifndef FP_OPTIMIZE_LOOPS_EXPAND_H
#define FP_OPTIMIZE_LOOPS_EXPAND_H

#include "optimize/loops/blocking.h"

/* List the scalars that are private to each iteration of the blocked loops. */
void fp_find_expansions(fp_blocking *blocking);

/* { S[i] -> [its iterators, as far as the last blocked loop] } */
__isl_give isl_map *fp_blocked_iteration(const fp_blocking *blocking,
                                         const fp_statement *statement);

bool fp_is_blocked(const fp_blocking *blocking, const fp_statement *statement);

fp_buffer fp_expansion_buffer(const fp_blocking *blocking, const fp_expansion *expansion);
/* Return the bytes of all expansions' buffers, and the most that they should take. */
int64_t fp_expansion_bytes(const fp_blocking *blocking);
int64_t fp_expansion_limit(const fp_blocking *blocking);

/* Give each its array, once the size of the blocks is known. */
void fp_shape_expansions(fp_blocking *blocking);

/* Return the array that stands for "source" within a block, or NULL. */
fp_array *fp_expanded_array(const fp_blocking *blocking, const fp_array *source);

/* { S[i] -> Name[its position along each blocked loop, and the element] }.
 * The position is within its block if "is_folded". */
__isl_give isl_map *fp_expanded_access(const fp_blocking *blocking, const fp_reference *reference,
                                       const char *name, bool is_folded);

#endif
