/* A counted formula with what a reader needs to know about it. */
#ifndef FP_FORMULA_FORMULA_H
#define FP_FORMULA_FORMULA_H

#include "support/number.h"

#include <isl/polynomial.h>
#include <isl/set.h>

/* A zeroed formula is one that could not be found. */
typedef struct {
  isl_pw_qpolynomial *value;
  isl_set *context; /* the parameter values that it speaks of */
  isl_set *typical; /* one of them, which picks the case to show first */
  bool is_partial;  /* only the case at "typical" is known; otherwise no case means zero */
} fp_formula;

typedef struct {
  const char *when, *value;
} fp_case;

/* The typical case comes first. "when" is NULL if it is the only one, and holds throughout. */
typedef FP_LIST(fp_case) fp_cases;

void fp_formula_clear(fp_formula *formula);

/* Return the cases as text in "arena": none for a formula that could not be found. */
fp_cases fp_formula_cases(const fp_formula *formula, fp_arena *arena);

/* "a", or "a if c; b if d". NULL if there are no cases. */
const char *fp_cases_text(const fp_cases *cases, fp_arena *arena);

/* Find the value where "sizes" fixes some parameters. False unless they decide it. */
bool fp_formula_evaluate(const fp_formula *formula, __isl_keep isl_set *sizes, fp_wide *value);

#endif
