/* The variables of approximate formulas, and the values at which their cases are chosen. */
#ifndef FP_MODEL_REGIMES_SCALES_H
#define FP_MODEL_REGIMES_SCALES_H

#include "formula/leading.h"
#include "model/misses/nest.h"

/* The other variables stand for trips and subscripts. */
enum { FP_MAX_FORMULA_SIZES = 20 };

/* Below this, rows share lines, and formulas do not carry over to other sizes. */
enum { FP_LEAST_SIZE = 16 };

/* There is a variable for each of the region's parameters. Where loops run from one parameter to
 * another, the variable of the end is their length: end - start + margin. */
typedef struct {
  unsigned count;
  fp_scale of[FP_MAX_VARIABLES];
  const char *names[FP_MAX_VARIABLES]; /* "n", "(hi - lo + 1)" */
  int starts[FP_MAX_VARIABLES];        /* -1 for none */
  double margins[FP_MAX_VARIABLES];
  uint32_t offsets; /* a bit for each that shifts subscripts or loops, but ends no loop */
  fp_values known;  /* NaN where unknown */
  fp_values usual;  /* the known values, and otherwise large ones */
  /* Where the formulas' case is chosen: the usual values, with the large ones magnified. */
  fp_values typical;
  double magnification;
} fp_scales;

/* Return the typical parameters, as a point of "sizes". NULL on failure. */
__isl_give isl_set *fp_find_scales(fp_scales *scales, const fp_compiled_nest *nest,
                                   __isl_keep isl_set *sizes, fp_arena *arena);

/* Return a parameter's value, given those of the variables. */
double fp_parameter_value(const fp_scales *scales, const fp_values *values, unsigned parameter);

#endif
