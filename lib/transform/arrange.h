/* The search over a whole nest: which loops to keep, which to distribute, and which to hand to the
 * search over a band. */
#ifndef FP_TRANSFORM_ARRANGE_H
#define FP_TRANSFORM_ARRANGE_H

#include "transform/band.h"
#include "transform/skew.h"

typedef enum {
  FP_STEP_STATEMENT,
  FP_STEP_LOOP,
  FP_STEP_DISTRIBUTED,
  FP_STEP_BLOCKED,
  FP_STEP_BAND,
  FP_STEP_SKEWED,
  FP_STEP_FUSED
} fp_step_kind;

/* A node of the chosen loop tree. */
typedef struct fp_step {
  fp_step_kind kind;
  const fp_statement *statement;
  const fp_loop *loop; /* kept around the children, or distributed over them */
  int64_t tile_size;   /* if set, the loop is over tiles, whose origin "band" gives */
  FP_LIST(struct fp_step) children;
  const fp_band *band;
  fp_variant *variant;
  const struct fp_blocking *blocking; /* around its one child */
  fp_skewing skewing;
  const struct fp_fusion *fusion; /* of its children */
  double cycles;
} fp_step;

typedef struct {
  fp_step root;
  double original_cycles;
  bool is_small; /* too little work to be worth a search */
  /* A dependence that ruled candidates out, and the loop that it kept in place; or NULL. */
  const fp_dependence *obstacle;
  const fp_loop *blocked;
} fp_arrangement;

fp_arrangement fp_arrange(fp_nest *nest);
/* The nest as it is written, with its cost. */
fp_step fp_source_step(fp_nest *nest);

/* Return whether "holds" is true of "step" or of one below it. */
bool fp_any_step(const fp_step *step, bool (*holds)(const fp_step *));
/* Return whether "step" itself departs from the source's order. */
bool fp_step_rearranges(const fp_step *step);

#endif
