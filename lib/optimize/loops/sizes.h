/* The sizes to plan for. Those that are unknown grow together until the data outgrow the caches,
 * as that is where an order matters most. The guard then finds all the sizes at which it gains. */
#ifndef FP_OPTIMIZE_LOOPS_SIZES_H
#define FP_OPTIMIZE_LOOPS_SIZES_H

#include "optimize/loops/nest.h"

/* What a parameter is to one nest. */
typedef struct {
  fp_value_range allowed;
  bool is_length; /* unknown, and neither the width of a window nor where a loop starts */
  bool bounds_a_loop;
} fp_size_role;

/* Give the nest its sizes, with lengths for the time being. Return a role for each parameter, in
 * its arena; or NULL. Call it under a budget. */
fp_size_role *fp_find_size_roles(fp_planned_nest *nest);

/* Lower "lengths", one a parameter and at first 0, to what the nest needs of them. */
void fp_propose_lengths(fp_planned_nest *nest, const fp_size_role *roles, double *lengths);
/* Give the nest the lengths that all of its region agreed on, and classify its shapes. */
void fp_settle_sizes(fp_planned_nest *nest, const fp_size_role *roles, const double *lengths);

#endif
