/* The last access to each element before a sink, for references that are plainly affine. */
#ifndef FP_MODEL_REUSE_DATAFLOW_H
#define FP_MODEL_REUSE_DATAFLOW_H

#include "model/reuse/dataflow_input.h"
#include "model/reuse/pairs.h"

typedef enum { FP_FLOW_FOUND, FP_FLOW_NOT_PLAIN, FP_FLOW_TOO_MUCH_WORK } fp_flow_result;

/* Add the pairs that end at "sink". FP_FLOW_NOT_PLAIN adds none, and leaves the sink to isl. */
fp_flow_result fp_dataflow_add_pairs(fp_dataflow *flow, const fp_reference *sink, fp_pairs *pairs);

#endif
