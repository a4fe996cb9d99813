/* The search over a whole nest: which loops to keep, which to distribute, and which to hand to the
 * search over a band. */
#ifndef FP_OPTIMIZE_LOOPS_ARRANGE_H
#define FP_OPTIMIZE_LOOPS_ARRANGE_H

#include "optimize/loops/step.h"

typedef struct {
  fp_step source, root;
  fp_step baseline;   /* that a plan must beat: the source, less the loops that it may skip */
  fp_step as_written; /* the best without a restatement */
  bool is_small;      /* too little work to be worth a search */
  /* A dependence that ruled candidates out, and the loop that it kept in place; or NULL. */
  const fp_dependence *obstacle;
  const fp_loop *blocked;
} fp_arrangement;

/* The nest as it is written, as both "source" and "root". */
fp_arrangement fp_leave_unarranged(fp_planned_nest *nest);
fp_arrangement fp_arrange(fp_planned_nest *nest);
/* Whether the gain is enough to change the nest. */
bool fp_gains_clearly(const fp_step *root, const fp_step *source);

#endif
