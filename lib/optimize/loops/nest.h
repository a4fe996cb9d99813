/* What the planner knows about one nest. */
#ifndef FP_OPTIMIZE_LOOPS_NEST_H
#define FP_OPTIMIZE_LOOPS_NEST_H

#include "model/cost/core.h"
#include "optimize/loops/plan.h"

#define FP_TOO_COMPLEX "it is too complex to analyse within the budget"

typedef struct {
  fp_arena arena;
  const fp_region *region;
  const fp_machine *machine;
  const fp_cost_model *model; /* of that machine */
  const fp_back_end *back_end;
  int64_t buffer_bytes; /* left for this nest */
  fp_group statements;
  fp_shape *shapes; /* one a statement */
  double *sizes;    /* planned for: one a parameter */
  fp_dependences dependences;
  const struct fp_blocking *blocking;            /* if this is one block of another nest */
  FP_LIST(struct fp_blocking *) blockings;       /* all that were tried */
  FP_LIST(struct fp_restatement *) restatements; /* likewise */
  FP_LIST(const fp_loop_body *) bodies;          /* all that were asked for */
} fp_planned_nest;

const fp_shape *fp_shape_of(const fp_planned_nest *nest, const fp_statement *statement);
/* Return the shape of the statement that has the most instances. */
const fp_shape *fp_heaviest(const fp_planned_nest *nest, fp_group group);
/* Put "sizes" into every shape. */
void fp_nest_resize(const fp_planned_nest *nest, const double *sizes);

/* "statements" have one parent. Return NULL when out of memory. */
const fp_loop_body *fp_nest_body(fp_planned_nest *nest, fp_group statements, bool is_innermost);

/* Move "part", at first zeroed, to the statements of the next node in the body at "depth". Return
 * false after the last. */
bool fp_next_node(fp_group group, unsigned depth, fp_group *part);

/* Return the parameters at which the iterator at "depth" covers "distance". */
__isl_give isl_set *fp_loop_covers(const fp_region *region, const fp_statement *statement,
                                   unsigned depth, double distance);

#endif
