/* Parameters that only choose which statements run, such as a flag or a pointer that may be null.
 * Any choice may be the one that matters, so prices count every arm. */
#ifndef FP_REGION_SWITCHES_H
#define FP_REGION_SWITCHES_H

#include "region/region.h"

/* Whether the parameter decides if some of the statements run, and bounds none of their loops. */
bool fp_is_only_tested(const fp_statement *const *statements, size_t count, size_t parameter);

/* Set "is_switch" in each parameter. */
void fp_find_switches(const fp_region *region);

/* Let the region's switches take any value in "set", which has the region's parameters. */
__isl_give isl_set *fp_without_switches(const fp_region *region, __isl_take isl_set *set);

#endif
