/* The largest value of a formula over its iterators. */
#ifndef FP_FORMULA_MAXIMUM_H
#define FP_FORMULA_MAXIMUM_H

#include "formula/formula.h"

/* The maximum is known for one case of the sizes: the one that holds at the formula's typical
 * point. It is the largest of the candidates, which share that case. A zeroed one was not found. */
typedef struct {
  fp_formula candidates[4];
  unsigned count;
  bool is_reached; /* otherwise it is only an upper bound */
} fp_maximum;

/* Maximise over the parameters from "first" on. Nothing is found if the formula does not use them.
 */
fp_maximum fp_formula_maximum(const fp_formula *formula, unsigned first);
void fp_maximum_clear(fp_maximum *maximum);

/* The value is NULL if none was found. */
fp_case fp_maximum_case(const fp_maximum *maximum, fp_arena *arena);

#endif
