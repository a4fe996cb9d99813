/* A statement's bounds and subscripts as rows of numbers, so that the cost model can try any sizes
 * without isl. Divisions are relaxed, so nothing here may decide what is legal. */
#ifndef FP_MODEL_COST_AFFINE_H
#define FP_MODEL_COST_AFFINE_H

#include "region/region.h"

/* constant + the sum of factor * size + the sum of slope * iterator */
typedef struct {
  double constant;
  double *factors; /* one a parameter */
  double *slopes;  /* one a loop; they follow the factors */
} fp_affine;

/* Where all of these are at least 0. */
typedef FP_LIST(fp_affine) fp_constraints;

/* One convex piece of a domain. */
typedef struct {
  fp_constraints whole;
  fp_constraints *outer; /* for each loop, with those inside it projected out */
  fp_constraints *alone; /* with all others projected out */
} fp_domain_piece;

typedef struct {
  unsigned parameter_count, depth;
  FP_LIST(fp_domain_piece) pieces;
} fp_domain;

typedef struct {
  double low, high; /* empty if low > high */
} fp_value_range;

typedef enum { FP_GIVEN_NONE, FP_GIVEN_OUTER, FP_GIVEN_OTHERS } fp_given_loops;

/* Failures show in isl's error state and in the arena. */
fp_domain fp_domain_compile(__isl_keep isl_set *set, fp_arena *arena);
/* Return the values of the loop at "depth", with the loops that are "given" at "iterators". */
fp_value_range fp_domain_values(const fp_domain *domain, unsigned depth, fp_given_loops given,
                                const double *sizes, const double *iterators);

/* A quotient counts as a fraction, and a remainder as its first value or, by a large number, as
 * what is divided. */
fp_affine fp_affine_compile(__isl_keep isl_aff *function, fp_arena *arena);
/* Return its value where all iterators are 0. */
double fp_affine_offset(const fp_affine *form, const double *sizes, unsigned parameter_count);

#endif
