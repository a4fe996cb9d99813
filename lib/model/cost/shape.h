/* A statement in plain numbers, for the cost model: its trip counts and strides at some sizes.
 * Nothing here decides what is legal. */
#ifndef FP_MODEL_COST_SHAPE_H
#define FP_MODEL_COST_SHAPE_H

#include "dependence/dependence.h"
#include "model/cost/affine.h"

typedef struct {
  double trips;  /* in the middle of the loops around it */
  double first;  /* its first value there */
  double span;   /* in the middle of all other loops: its trips if it were innermost */
  double extent; /* all the values it takes */
  /* How far both its bounds move with each outer iterator, as those of a tile do. */
  double drifts[FP_MAX_DEPTH];
  /* The rest stays as it was at the sizes planned for. */
  bool is_constant;          /* no unknown size can make the extent larger */
  bool is_known_to_compiler; /* nor can one that only we were told */
  bool slides;               /* it goes over a short window, as a filter's taps do */
  bool is_fixed;             /* it slides, and no size at all, known or not, can make it longer */
  int64_t origin;            /* its first value if that is a constant, else 0 */
  unsigned coupled;          /* a bit for each loop that shares a bound with it */
  int64_t block;             /* the size of the blocks that an outer loop cuts it into, or 0 */
  bool is_cut;               /* it starts or ends where such a block of another loop does */
} fp_loop_shape;

typedef struct {
  const fp_reference *reference;
  double strides[FP_MAX_DEPTH];  /* bytes from one iteration of each loop to the next */
  double offsets[FP_MAX_RANK];   /* the subscripts' constant terms */
  double row_bytes[FP_MAX_RANK]; /* from one value of each subscript to the next */
  unsigned loops;                /* a bit for each loop that the subscripts use */
  bool is_linear;                /* no division, remainder or cases */
  unsigned nonlinear_loops;      /* those that such things depend on */
  bool is_in_buffer;             /* of the planner's, whose rows are aligned */
  unsigned unknown_rows; /* the leading subscripts whose row_bytes rest on an unknown size */
  fp_affine *subscripts, *extents;
} fp_access_shape;

typedef struct {
  const fp_statement *statement;
  fp_domain domain;
  unsigned sliding; /* as fp_sliding_loops gives them */
  double instances;
  fp_loop_shape loops[FP_MAX_DEPTH];
  fp_access_shape *accesses; /* one for each of the statement's references */
} fp_shape;

/* Return one shape for each statement of "nest", as yet without sizes; or NULL. Failures also show
 * in isl's error state. */
fp_shape *fp_compile_shapes(const fp_region *region, fp_group nest, fp_arena *arena);
/* Put in "sizes", one a parameter. This needs no isl. */
void fp_shape_resize(fp_shape *shape, const double *sizes);
/* The same for the sizes planned for, which also set the fields that stay. */
void fp_shape_classify(fp_shape *shape, const fp_region *region, const double *sizes);

/* Set "coupled" in each of "loops" from the bounds of "domain". */
void fp_measure_couplings(__isl_keep isl_set *domain, fp_loop_shape *loops);

/* Return the last piece of "function", which stands for all where it has cases; or NULL. */
__isl_give isl_aff *fp_last_piece(__isl_keep isl_pw_aff *function);

#endif
