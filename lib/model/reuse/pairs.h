/* Reuse pairs: consecutive accesses to one array element. */
#ifndef FP_MODEL_REUSE_PAIRS_H
#define FP_MODEL_REUSE_PAIRS_H

#include "region/region.h"

typedef struct {
  const fp_reference *from, *to;
  const fp_loop *loop; /* that carries it; NULL within one iteration of every common loop */
  isl_map *instances;  /* { From[i] -> To[j] } */
} fp_pair;

/* A zeroed list is empty and ready. */
typedef struct {
  fp_arena arena;
  FP_LIST(fp_pair) list;
  bool is_partial; /* each sink has only the pairs of the innermost level that has any */
} fp_pairs;

void fp_pairs_clear(fp_pairs *pairs);

/* Add a pair unless "instances" is empty. "level" is the depth of the carrying loop, or the common
 * depth if there is none. */
void fp_pairs_add(fp_pairs *pairs, const fp_reference *from, const fp_reference *to, int level,
                  __isl_take isl_map *instances);

/* The number of loops around both. */
unsigned fp_common_depth(const fp_reference *a, const fp_reference *b);

/* The instances of "reference" whose element is used again later, or was used before. */
__isl_give isl_set *fp_forward_reuses(const fp_pairs *pairs, const fp_reference *reference);
__isl_give isl_set *fp_backward_reuses(const fp_pairs *pairs, const fp_reference *reference);

/* { A[i] -> B[j] } where the access by "a" comes before that by "b", or is it if "or_same". */
__isl_give isl_map *fp_access_order(const fp_reference *a, const fp_reference *b, bool or_same);

#endif
