/* The instances below a node of a plan's schedule, and the elements that they touch. */
#ifndef FP_OPTIMIZE_LOOPS_SUBTREE_H
#define FP_OPTIMIZE_LOOPS_SUBTREE_H

#include "optimize/loops/plan.h"

#include <isl/schedule_node.h>

typedef struct {
  const fp_plan *plan;
  isl_union_set *instances;
  isl_multi_union_pw_aff *outer; /* { S[i] -> [the loops above the node] }, also beyond those */
} fp_subtree;

fp_subtree fp_subtree_at(const fp_plan *plan, __isl_keep isl_schedule_node *node);
void fp_subtree_clear(fp_subtree *self);

bool fp_subtree_holds(const fp_subtree *self, const fp_statement *statement);
/* Keep those of "pairs", { S[i] -> T[j] }, that are in one run of the subtree. */
__isl_give isl_union_map *fp_subtree_together(const fp_subtree *self,
                                              __isl_take isl_union_map *pairs);
/* { Writer[i] -> User[j] }, for one element in one run. */
__isl_give isl_union_map *fp_subtree_meetings(const fp_subtree *self, const fp_reference *write,
                                              const fp_reference *use);

#endif
