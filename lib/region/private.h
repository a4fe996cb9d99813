/* Scalars that only carry a value from one statement of a loop's body to another, in the same
 * iteration. They put no order on the iterations, as long as each runs whole. */
#ifndef FP_REGION_PRIVATE_H
#define FP_REGION_PRIVATE_H

#include "region/region.h"

/* Set "is_private" in each. */
void fp_find_private_scalars(const fp_region *region);

/* Whether the two meet only within one iteration of their body, for that reason. */
bool fp_are_private_uses(const fp_reference *a, const fp_reference *b);

/* Keep those of "pairs", between statements of one body, that are in the same iteration. */
__isl_give isl_map *fp_in_same_iteration(__isl_take isl_map *pairs);

#endif
