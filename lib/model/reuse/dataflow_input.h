/* A region's domains and subscripts as small systems, for dataflow.c. */
#ifndef FP_MODEL_REUSE_DATAFLOW_INPUT_H
#define FP_MODEL_REUSE_DATAFLOW_INPUT_H

#include "formula/system.h"
#include "region/region.h"

/* A reference, with its iterators in the sink's columns. */
typedef struct {
  const fp_system *domain; /* NULL unless it is plain */
  fp_row *subscripts;      /* NULL unless they are affine */
  uint32_t fixed;          /* a bit for each subscript that has no iterator */
} fp_affine_access;

typedef struct {
  fp_arena arena;
  const fp_region *region;
  int first;          /* the column of the sink's outermost iterator */
  fp_system context;  /* a convex relaxation */
  bool is_relaxed;    /* the region's context may be narrower */
  fp_system *domains; /* by statement */
  fp_affine_access *accesses;
  bool innermost_only;
  long work_left;
} fp_dataflow;

/* With "innermost_only", each sink gets just the pairs of the innermost level that has any. NULL
 * when out of memory. */
fp_dataflow *fp_dataflow_new(const fp_region *region, bool innermost_only);
void fp_dataflow_free(fp_dataflow *flow);

/* False if the two surely touch different elements, as a[i][0] and a[j][1] do. */
bool fp_dataflow_may_meet(const fp_dataflow *flow, const fp_reference *a, const fp_reference *b);

#endif
