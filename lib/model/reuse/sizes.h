/* The parameter values that formulas speak of. Results are parameter sets for the caller to free.
 */
#ifndef FP_MODEL_REUSE_SIZES_H
#define FP_MODEL_REUSE_SIZES_H

#include "region/region.h"

/* The values that the region's parameters are known to have. */
__isl_give isl_set *fp_known_sizes(const fp_region *region);

/* Lower bounds, such as n >= 3, that spare formulas the cases in which whole statements never run.
 * They never exclude the known values. */
__isl_give isl_set *fp_assumed_sizes(const fp_region *region);

bool fp_is_tile_size(const fp_region *region, unsigned parameter);

/* Return one unremarkable point of "context", whose first parameters are the region's: sizes
 * have their known values if "use_known", or else large ones, and the other parameters lie well
 * inside their ranges. */
__isl_give isl_set *fp_typical_point(const fp_region *region, __isl_keep isl_set *context,
                                     bool use_known);

/* Add the parameter "name" to "set" if it is new, and return its position. */
int fp_set_add_parameter(__isl_take isl_set **set, const char *name);

/* Make the iterators of "loop" and the loops around it equal to parameters of their names. */
__isl_give isl_set *fp_pin_iterators(__isl_take isl_set *instances, const fp_loop *loop);

#endif
