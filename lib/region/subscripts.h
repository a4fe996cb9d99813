/* Subscripts for accesses that come as bare relations, as Polly's do. It shows double A[][1000] as
 * A[1000*i + j], where rows seem to overlap and loops do not permute. */
#ifndef FP_REGION_SUBSCRIPTS_H
#define FP_REGION_SUBSCRIPTS_H

#include "region/region.h"

/* Return the function of which "map" is a part, or NULL if it takes several. */
__isl_give isl_multi_aff *fp_affine_function(__isl_keep isl_map *map);

/* Spell { S[i] -> Array[e] } as "A[i][k+1]", in the names of "domain". */
const char *fp_access_text(const char *array, __isl_keep isl_map *access,
                           __isl_keep isl_set *domain, fp_arena *arena);

/* Lengths of rows, in elements. */
typedef FP_LIST(int64_t) fp_strides;

typedef struct {
  isl_set *domain;   /* { S[i] }; not owned */
  isl_map *elements; /* { S[i] -> [offset] }; owned */
} fp_flat_access;

/* Split all the accesses to an array into rows: of the "declared" lengths, which get sorted, or
 * else of lengths that the offsets suggest. Replace their elements by { S[i] -> [subscripts] }, add
 * to
 * "*overflows" the sizes at which a subscript leaves its row, and return the lengths in ascending
 * order. If none fit, change nothing. */
fp_strides fp_recover_rows(fp_flat_access *accesses, size_t count, fp_strides declared,
                           __isl_take isl_set **overflows, fp_arena *arena);

/* The inverse: from subscripts of "array", whose extents are constants, to offsets. */
__isl_give isl_map *fp_flatten_rows(__isl_take isl_map *elements, const fp_array *array);

#endif
