/* The reuse table of an untiled nest, as it would be with tiles whose sizes are yet to be chosen.
 */
#ifndef FP_MODEL_REUSE_TILED_TABLE_H
#define FP_MODEL_REUSE_TILED_TABLE_H

#include "model/reuse/table.h"

typedef struct {
  const fp_loop *loop;
  const char *origin, *size; /* "ii", "Bi" */
} fp_tiled_loop;

/* The statements of one innermost loop, taken alone, with "count" loops around them tiled. */
typedef struct {
  unsigned count;
  fp_tiled_loop points[FP_MAX_DEPTH]; /* in the order of the source */
  unsigned order[FP_MAX_DEPTH];       /* of the tile loops, as indices into "points" */
  fp_table table;
} fp_tiled_table;

/* Return the number of loops that would be tiled around "innermost": 0 unless there are two or
 * more, and one of them carries a reuse. Outer loops that appear in no subscript, like time, are
 * left out. */
unsigned fp_tiled_depth(const fp_table *untiled, const fp_loop *innermost);

/* "order" names iterators, separated by ':' or ','; their tile loops go first. It may be NULL. */
void fp_tiled_table_build(fp_tiled_table *tiled, const fp_region *region, const fp_table *untiled,
                          const fp_loop *innermost, const char *order, __isl_keep isl_set *sizes);

#endif
