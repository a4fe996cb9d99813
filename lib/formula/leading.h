/* Approximate formulas: sums of monomials with real coefficients, and their leading terms.
 *
 * They are immutable and live in an arena, whose "failed" stands for every kind of failure. */
#ifndef FP_FORMULA_LEADING_H
#define FP_FORMULA_LEADING_H

#include "support/arena.h"

#include <stdint.h>

enum { FP_MAX_VARIABLES = 32 };

typedef struct {
  double coefficient;
  int8_t powers[FP_MAX_VARIABLES]; /* may be negative */
} fp_monomial;

/* Sorted by falling degree, with like terms collected. A zeroed one is zero. */
typedef struct {
  const fp_monomial *items;
  size_t count;
} fp_terms;

/* A value for each variable. */
typedef struct {
  double at[FP_MAX_VARIABLES];
} fp_values;

typedef enum {
  FP_SCALE_LARGE,
  FP_SCALE_MEDIUM, /* far above 1 and far below the large ones, like a tile */
  FP_SCALE_SMALL,  /* like a filter's width: it makes no term negligible */
} fp_scale;

fp_terms fp_terms_of(fp_arena *arena, fp_monomial monomial);
fp_terms fp_terms_constant(fp_arena *arena, double value);

/* a + factor * b, which is a copy of b if a is zero. */
fp_terms fp_terms_add(fp_arena *arena, fp_terms a, double factor, fp_terms b);
fp_terms fp_terms_multiply(fp_arena *arena, fp_terms a, fp_terms b);

/* Replace "variable", which has no negative power, by "value". */
fp_terms fp_terms_substitute(fp_arena *arena, fp_terms terms, unsigned variable, fp_terms value);

/* Keep the terms that no other outgrows. "scales" has one entry a variable. */
fp_terms fp_terms_leading(fp_arena *arena, fp_terms terms, const fp_scale *scales);

/* Leave out other terms than those, the least first, while the value stays within the fraction
 * "tolerance" at each of the points. */
fp_terms fp_terms_trimmed(fp_arena *arena, fp_terms terms, const fp_scale *scales,
                          const fp_values *points, size_t count, double tolerance);

bool fp_terms_use(fp_terms terms, unsigned variable);
double fp_terms_at(fp_terms terms, const fp_values *values);

/* "n^3/(4*B) + 3*n^2/8" */
const char *fp_terms_text(fp_arena *arena, fp_terms terms, const char *const *names);

#endif
