/* The counter's state, shared by its three steps: count.c reads sets, sum.c (or boxes.c) turns each
 * into guarded polynomials, and pieces.c adds those up into disjoint pieces. */
#ifndef FP_FORMULA_COUNTER_H
#define FP_FORMULA_COUNTER_H

#include "formula/polynomial.h"

#include <isl/polynomial.h>
#include <isl/set.h>

/* floor(numerator / divisor), over earlier symbols. */
typedef struct {
  fp_row numerator;
  int64_t divisor;
} fp_floor;

/* "value" where the symbols satisfy "guard", and zero elsewhere. */
typedef struct {
  fp_system guard;
  fp_polynomial value;
} fp_summand;

typedef struct fp_counter fp_counter;
struct fp_counter {
  fp_arena arena; /* its "failed" stands for every kind of failure */
  isl_set *context;
  isl_set *near;                      /* NULL when every piece is wanted */
  fp_row at_near;                     /* the symbols there */
  fp_system known;                    /* a convex relaxation of the context */
  int first_floor, symbol_end;        /* columns */
  fp_floor floors[FP_FIRST_VARIABLE]; /* by column */
  FP_LIST(fp_summand) summands;
  long work_left;
};

/* Is "system", with "extra" unless that is NULL, surely empty within the context? */
bool fp_counter_excludes(fp_counter *counter, const fp_system *system, const fp_row *extra);

/* Drop the rows that the others imply within the context. */
void fp_counter_drop_redundant(fp_counter *counter, fp_system *system);

/* Add the definitions of the floors that "system" uses. */
void fp_counter_define_floors(const fp_counter *counter, fp_system *system);

/* Add the sum of "value" over the integer points of "system" (cleared), whose variables are the
 * columns set in "variables". */
void fp_counter_sum(fp_counter *counter, fp_system *system, uint64_t variables,
                    fp_polynomial value);

/* Add "weight" for each point in the union of "systems", if all are boxes and their bounds have few
 * orders. Otherwise add nothing and return false. */
bool fp_counter_add_boxes(fp_counter *counter, const fp_system *systems, size_t count,
                          int dimensions, int64_t weight);

__isl_give isl_pw_qpolynomial *fp_counter_pieces(fp_counter *counter);

/* Read an integer, and free "take". */
int64_t fp_counter_integer(fp_counter *counter, __isl_take isl_val *take);

#endif
