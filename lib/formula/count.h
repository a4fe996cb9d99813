/* Counting the points of parametric sets. A formula is an isl_pw_qpolynomial over parameters. */
#ifndef FP_FORMULA_COUNT_H
#define FP_FORMULA_COUNT_H

#include <isl/polynomial.h>
#include <isl/set.h>
#include <stdint.h>

typedef struct fp_counter fp_counter;

/* Start a sum of counts that is exact for the parameter values in "context". Sets may use
 * only the context's parameters. */
fp_counter *fp_counter_new(__isl_take isl_set *context);

/* Like fp_counter_new, but find only the one piece that holds at "point", a parameter set
 * with a single element. This is far cheaper where there are many pieces. */
fp_counter *fp_counter_new_near(__isl_take isl_set *context, __isl_take isl_set *point);

/* Add "weight" for each point of "set", which must be bounded. */
void fp_counter_add(fp_counter *counter, __isl_take isl_set *set, int64_t weight);

/* The same for the union of "sets", which share a space. */
void fp_counter_add_union(fp_counter *counter, __isl_take isl_set_list *sets, int64_t weight);

/* Free the counter and return the sum, whose pieces are simplified against the context. NULL if a
 * set was NULL, unbounded or too complex. */
__isl_give isl_pw_qpolynomial *fp_counter_finish(fp_counter *counter);

/* Count one set. */
__isl_give isl_pw_qpolynomial *fp_count(__isl_take isl_set *set, __isl_take isl_set *context);

#endif
