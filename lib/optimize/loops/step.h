/* A candidate: a tree of steps, each of which runs some statements in some order. */
#ifndef FP_OPTIMIZE_LOOPS_STEP_H
#define FP_OPTIMIZE_LOOPS_STEP_H

#include "optimize/loops/skew.h"

typedef enum {
  FP_STEP_STATEMENT,
  FP_STEP_LOOP,
  FP_STEP_DISTRIBUTED,
  FP_STEP_BLOCKED,
  FP_STEP_RESTATED,
  FP_STEP_BAND,
  FP_STEP_SKEWED,
  FP_STEP_FUSED
} fp_step_kind;

/* A node of the chosen loop tree. */
typedef struct fp_step {
  fp_step_kind kind;
  fp_planned_nest *nest; /* whose statements it runs, or one of those */
  const fp_statement *statement;
  const fp_loop *loop; /* kept around the children, or distributed over them */
  int64_t tile_size;   /* if set, the loop is over tiles, whose origin "band" gives */
  FP_LIST(struct fp_step) children;
  const fp_band *band;
  const fp_variant *variant;
  const struct fp_blocking *blocking;       /* around its one child */
  const struct fp_restatement *restatement; /* whose nest its one child runs */
  fp_skewing skewing;
  const struct fp_fusion *fusion; /* of its children */
  const struct fp_step *lead;     /* the sweep that leads it */
  double cycles;
} fp_step;

/* Of a warm run. The cycles are infinite if memory ran out. */
typedef struct {
  fp_cost cost;
  double runs, run_bytes; /* how often the step starts, and what it then touches */
  double tile_bytes;      /* what its last tile, or turn of a fusion, touches */
  double work;            /* that the estimate took, in accesses times loops */
} fp_estimate;

/* "group" as it is written, from the loop at "depth" inwards, as yet without its cycles. */
fp_step fp_source_step(fp_planned_nest *nest, fp_group group, unsigned depth);

/* Return the shape of the statement under "step" that has the most instances. */
const fp_shape *fp_step_main(const fp_step *step);

/* Return whether "holds" is true of "step" or of one below it. */
bool fp_any_step(const fp_step *step, bool (*holds)(const fp_step *));
/* Return whether "step" itself departs from the source's order. */
bool fp_step_rearranges(const fp_step *step);

/* Put the sizes of each nest under "step" into the shapes of its blocks and restatements. */
void fp_resize_blocks(const fp_step *step);

#endif
