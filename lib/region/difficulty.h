/* How much slower than usual isl's operations are on a region. A budget counts operations, but
 * divisions make tableaus larger, and large coefficients fill them with long numbers. So budgets
 * are divided by an estimate that depends on nothing but the input. */
#ifndef FP_REGION_DIFFICULTY_H
#define FP_REGION_DIFFICULTY_H

#include "region/region.h"
#include "support/stage.h"

/* Of the constraints of one statement and one of its references. */
typedef struct {
  unsigned divisions;  /* integer divisions and remainders */
  double bits;         /* of each constraint's least common multiple of coefficients, summed */
  double coprime_bits; /* of that multiple over the largest coefficient, in a division */
} fp_intricacy;

/* Return 1 or more. */
double fp_difficulty(fp_intricacy intricacy);
double fp_access_difficulty(__isl_keep isl_set *domain, __isl_keep isl_map *access);

/* Begin a stage whose budget suits the region's length and difficulty. */
fp_stage fp_region_stage(const fp_region *region, const fp_options *options);

#endif
