/* Polynomials with rational coefficients, over the columns of a system.
 *
 * They are immutable and live in an arena. An overflow sets the arena's "failed", after which
 * results are meaningless but safe to use. */
#ifndef FP_FORMULA_POLYNOMIAL_H
#define FP_FORMULA_POLYNOMIAL_H

#include "formula/system.h"

typedef struct {
  fp_wide numerator;
  uint8_t powers[FP_COLUMNS];
} fp_term;

/* In lowest terms, and sorted by falling degree: equal polynomials have equal terms. */
typedef struct {
  const fp_term *terms;
  size_t count;
  int64_t denominator;
} fp_polynomial;

fp_polynomial fp_polynomial_term(fp_arena *arena, fp_term term, int64_t denominator);
fp_polynomial fp_polynomial_constant(fp_arena *arena, int64_t value);
fp_polynomial fp_polynomial_affine(fp_arena *arena, const fp_row *row);

/* a + factor * b */
fp_polynomial fp_polynomial_add(fp_arena *arena, fp_polynomial a, int64_t factor, fp_polynomial b);
fp_polynomial fp_polynomial_multiply(fp_arena *arena, fp_polynomial a, fp_polynomial b);

/* Replace "column" by "value", which may itself use that column. */
fp_polynomial fp_polynomial_substitute(fp_arena *arena, fp_polynomial p, int column,
                                       const fp_row *value);

/* Replace "column" by the fraction numerator / divisor. */
fp_polynomial fp_polynomial_substitute_quotient(fp_arena *arena, fp_polynomial p, int column,
                                                const fp_row *numerator, int64_t divisor);

/* Sum over "column" from "low" to "high", where high >= low - 1. */
fp_polynomial fp_polynomial_sum(fp_arena *arena, fp_polynomial p, int column, const fp_row *low,
                                const fp_row *high);

/* Divide "p" by (column + offset) if that leaves no remainder. */
bool fp_polynomial_divide(fp_arena *arena, fp_polynomial *p, int column, int64_t offset);

bool fp_polynomial_equal(fp_polynomial a, fp_polynomial b);
int fp_polynomial_degree_in(fp_polynomial p, int column);
int fp_term_degree(const fp_term *term);

/* Approximate the value at "point". */
long double fp_polynomial_at(fp_polynomial p, const fp_row *point);

#endif
