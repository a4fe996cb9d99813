/* Candidates that need skewing: wavefronts and time tiles. Both keep each innermost loop's body. */
#ifndef FP_OPTIMIZE_LOOPS_SKEW_H
#define FP_OPTIMIZE_LOOPS_SKEW_H

#include "optimize/loops/band.h"
#include "support/text.h"

enum { FP_TILED_AXES = 3 };

/* Several rows of a band's last two loops run at once, each "lag" iterations behind the last. */
typedef struct {
  const fp_band *band;
  int rows, lag;
  double latency; /* of the chain from one iteration to the next */
} fp_wavefront;

/* One direction in space. A statement's place along it is the subscript of the element it writes,
 * plus its shift, plus the skew times the time. */
typedef struct {
  const fp_loop *loop; /* of the main statement; gives the name */
  unsigned later;      /* the subscripts that follow this one */
  bool is_downward;    /* the place falls as the subscript rises */
  int skew, *shifts;   /* one shift a statement */
  int64_t size;        /* of a tile */
} fp_axis;

/* The loop at "depth" and the first axes are cut into tiles. A tile runs in source order. */
typedef struct {
  fp_planned_nest *nest;
  fp_group statements;
  unsigned depth;
  int first_step;
  int64_t steps; /* of time, in a tile */
  fp_axis axes[FP_TILED_AXES];
  unsigned axis_count;
  const struct fp_step *source; /* of the loop at "depth" */
} fp_time_tiling;

/* At most one of the two is set. */
typedef struct {
  const fp_wavefront *wavefront;
  const fp_time_tiling *tiling;
  double cycles;
} fp_skewing;

/* Look for a way to run "group" from the loop at "depth" in fewer than "limit" cycles.
 * Sets isl budgets. Results live in the nest's arena. */
fp_skewing fp_find_wavefront(fp_planned_nest *nest, fp_group group, unsigned depth, double limit);
fp_skewing fp_find_time_tiling(fp_planned_nest *nest, fp_group group, unsigned depth, double limit);

/* Whether the innermost loop of "variant" stores with a longer stride than the source's does. */
bool fp_variant_scatters(const fp_band *band, const fp_variant *variant);

/* { S[i] -> its subscript along "axis" }, or NULL if it has none. */
__isl_give isl_aff *fp_axis_subscript(const fp_axis *axis, const fp_statement *statement);

/* { S[i] -> [outer loops, first row, step] }: the pass of the jammed loop that runs each instance.
 */
__isl_give isl_multi_aff *fp_wavefront_pass(const fp_wavefront *wavefront,
                                            const fp_statement *statement);
/* { [outer loops, first row, step] }: the passes in which every statement runs in every row. */
__isl_give isl_set *fp_wavefront_full_passes(const fp_wavefront *wavefront);

__isl_give isl_schedule *fp_skewing_schedule(const fp_skewing *skewing);

/* Add clauses, each ending in "; ". */
void fp_explain_skewing(fp_text *text, const fp_skewing *skewing);

#endif
