/* Renaming the parameters of isl's objects, and sets of their values that are cheap to test. */
#ifndef FP_REGION_PARAMETERS_H
#define FP_REGION_PARAMETERS_H

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

typedef struct {
  /* Return NULL for a parameter that has no new name, which makes the whole result NULL. */
  __isl_give isl_id *(*rename)(__isl_take isl_id *parameter, void *user);
  void *user;
} fp_renaming;

/* Drop the unused parameters, and rename the others in order. */
__isl_give isl_map *fp_rename_in_map(__isl_take isl_map *map, fp_renaming renaming);
__isl_give isl_set *fp_rename_in_set(__isl_take isl_set *set, fp_renaming renaming);
__isl_give isl_pw_aff *fp_rename_in_function(__isl_take isl_pw_aff *function, fp_renaming renaming);

/* Return a convex set that holds "sizes", without the constraints that only say that a parameter
 * fits its type, or that nothing overflows. */
__isl_give isl_set *fp_hull_without_type_limits(__isl_take isl_set *sizes);

/* Return the values at which no parameter is beyond 2^bits, on either side of zero. */
__isl_give isl_set *fp_sizes_within(__isl_take isl_space *parameters, int bits);

/* Return sizes that, within "context", are outside "bad". Those outside "wanted" may be given up:
 * if it has n > 0, that turns "m <= 1000 or n <= 0" into "m <= 1000". */
__isl_give isl_set *fp_sizes_outside(__isl_keep isl_set *bad, __isl_keep isl_set *context,
                                     __isl_keep isl_set *wanted);

#endif
