/* A restatement: the instances of a nest, cut into pieces and numbered anew, as a nest of its own.
 * The search treats that like any other, so every step composes with it, and its schedule is then
 * put back into the source's terms for the verifier and the back end. */
#ifndef FP_OPTIMIZE_LOOPS_RESTATE_H
#define FP_OPTIMIZE_LOOPS_RESTATE_H

#include "optimize/loops/nest.h"

typedef struct fp_restatement {
  const fp_planned_nest *whole;
  /* The origin of each statement, reference and array in it is the source's. */
  fp_region *region;
  isl_union_map *instances; /* { Source[i] -> Piece[j] } */
  fp_back_end back_end;
  fp_planned_nest nest;
  const char *text; /* what it does, as a clause */
} fp_restatement;

/* Return an empty one, which "whole" owns, or NULL. */
fp_restatement *fp_restatement_new(fp_planned_nest *whole);
void fp_free_restatements(fp_planned_nest *whole);

/* Add loops and pieces in their order. A loop takes its place and flags from "like". */
fp_loop *fp_restate_loop(fp_restatement *self, fp_loop *parent, const fp_loop *like,
                         const char *name, int64_t step);
/* "instances" is { Source[i] -> [the iterators of its new loops] }, and may be empty. */
bool fp_restate_piece(fp_restatement *self, fp_loop *parent, const fp_statement *source,
                      __isl_take isl_map *instances);
/* Find its shapes and dependences. */
bool fp_restatement_finish(fp_restatement *self);

/* Restate "schedule" over the source's statements, and likewise all that "plan" has gained since it
 * was as "before". */
__isl_give isl_schedule *fp_restatement_undo(const fp_restatement *self,
                                             __isl_take isl_schedule *schedule, fp_plan *plan,
                                             const fp_plan *before);

/* Each of the following returns a legal restatement that may gain, or NULL. They set isl budgets.
 */

/* split.c: innermost loops are cut where a subscript, a condition or a dependence changes. */
fp_restatement *fp_split_loops(fp_planned_nest *nest);

/* element_order.c: instances run in the order of the elements that they write, and of their updates
 * to those. The loop over updates is outermost, or else inside that over rows. */
fp_restatement *fp_order_by_element(fp_planned_nest *nest, bool updates_outermost);

#endif
