#ifndef FP_OPTIMIZE_CONSTANTS_MEMORY_H
#define FP_OPTIMIZE_CONSTANTS_MEMORY_H

#include "optimize/constants/graph.h"

/* Once all objects are merged, join each load to the stores that it may see. */
void fp_connect_accesses(fp_constant_flow *flow);

#endif
