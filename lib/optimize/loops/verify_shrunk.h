/* The last check of shrunk arrays. The schedule keeps the array's own dependences; so it is enough
 * that no value outlives its epoch, and that each slot goes through its epochs in order. */
#ifndef FP_OPTIMIZE_LOOPS_VERIFY_SHRUNK_H
#define FP_OPTIMIZE_LOOPS_VERIFY_SHRUNK_H

#include "optimize/loops/plan.h"

#include <isl/union_map.h>

/* Return { S[i] -> T[j] }, the pairs that use one slot of "buffer" in an earlier and a later epoch.
 * Return NULL unless only "part" uses the array, only through "buffer"; a slot holds one element in
 * an epoch; and each read finds its value there. */
__isl_give isl_union_map *fp_slot_successions(const fp_region *region, const fp_region *part,
                                              const fp_plan *plan, const fp_buffer *buffer);

#endif
