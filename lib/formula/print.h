/* Formulas as people and computer algebra systems read them. Results are the caller's to free, and
 * NULL on failure; arguments are kept. */
#ifndef FP_FORMULA_PRINT_H
#define FP_FORMULA_PRINT_H

#include <isl/aff.h>
#include <isl/polynomial.h>
#include <isl/set.h>

/* "8*n^2 + 16*n - 8" */
char *fp_polynomial_text(__isl_keep isl_qpolynomial *polynomial);

/* The same, but with differences kept together where that is shorter: "8*(hi - lo + 1)*n". They are
 * written so as to be positive at "point", which fixes the parameters. */
char *fp_polynomial_text_at(__isl_keep isl_qpolynomial *polynomial, __isl_keep isl_set *point);

/* The same for an affine expression. */
char *fp_affine_text(__isl_take isl_aff *take);

/* "i >= 1 and j < n", or "true" */
char *fp_condition_text(__isl_keep isl_set *condition);

#endif
