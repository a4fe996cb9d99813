/* One number by which to rank regions. */
#ifndef FP_DRIVER_COST_H
#define FP_DRIVER_COST_H

#include "report/misses.h"

/* Add "cost" to a region's object: {"cycles_estimate", "avoidable_share", "worst_reference",
 * "guessed_parameters"}, or {"unknown": why}. Sizes without a value are guessed. */
bool fp_json_add_cost(json_t *object, const fp_miss_report *misses);

#endif
