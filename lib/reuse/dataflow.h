/* The last access to each element before a sink, for references that are plainly affine. */
#ifndef FP_REUSE_DATAFLOW_H
#define FP_REUSE_DATAFLOW_H

#include "reuse/pairs.h"

typedef struct fp_dataflow fp_dataflow;

typedef enum { FP_FLOW_FOUND, FP_FLOW_NOT_PLAIN, FP_FLOW_TOO_MUCH_WORK } fp_flow_result;

/* With "innermost_only", each sink gets just the pairs of the innermost level that has any. NULL
 * when out of memory. */
fp_dataflow *fp_dataflow_new(const fp_region *region, bool innermost_only);
void fp_dataflow_free(fp_dataflow *flow);

/* False if the two surely touch different elements, as a[i][0] and a[j][1] do. */
bool fp_dataflow_may_meet(const fp_dataflow *flow, const fp_reference *a, const fp_reference *b);

/* Add the pairs that end at "sink". FP_FLOW_NOT_PLAIN adds none, and leaves the sink to isl. */
fp_flow_result fp_dataflow_add_pairs(fp_dataflow *flow, const fp_reference *sink, fp_pairs *pairs);

#endif
