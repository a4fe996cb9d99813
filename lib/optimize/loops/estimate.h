/* The price of a candidate: its steps spelt out as a tree of loops for the cost model, at the sizes
 * that its shapes have now. */
#ifndef FP_OPTIMIZE_LOOPS_ESTIMATE_H
#define FP_OPTIMIZE_LOOPS_ESTIMATE_H

#include "optimize/loops/step.h"

/* Of a warm run. The cycles are infinite if memory ran out. */
typedef struct {
  fp_cost cost;
  double runs, run_bytes; /* how often the step starts, and what it then touches */
  double tile_bytes;      /* what its last tile, or turn of a fusion, touches */
  double work;            /* that the estimate took, in accesses times loops */
} fp_estimate;

/* The step runs alone in the source's loops outside "depth". */
fp_estimate fp_estimate_step(const fp_step *step, unsigned depth);
fp_estimate fp_estimate_variant(const fp_band *band, const fp_variant *variant);
/* For choosing tiles: the first cache holds somewhat less. If it expects conflicts, rows of an
 * unknown length are a multiple of a large power of two. */
fp_estimate fp_estimate_warily(const fp_step *step, unsigned depth, bool expects_conflicts);

#endif
