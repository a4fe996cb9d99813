/* Sweeps that share a loop, as the cost model and the schedule see them. */
#ifndef FP_OPTIMIZE_LOOPS_FUSED_H
#define FP_OPTIMIZE_LOOPS_FUSED_H

#include "optimize/loops/sweep.h"

/* Longer runs are cut, which keeps the time to plan linear in their length. */
enum { FP_MAX_SWEEPS = 48 };

/* How the sweeps of a fusion use one array. */
typedef struct {
  const fp_array *array;
  double part;                 /* the offset that constant subscripts give, as in u[1][i][j] */
  int64_t least_lag, most_lag; /* how far its references trail the loop */
  bool has_stray;              /* some reference does not follow the loop */
  int64_t rows;                /* what it shrinks to: 0 for no change */
  bool is_scalar;              /* it shrinks to one element */
  const char *why_whole;       /* if it passes values on but does not shrink */
} fp_shared_array;

typedef struct fp_fusion {
  fp_arena *arena;
  const fp_region *region;
  const fp_machine *machine;
  const fp_back_end *back_end;
  const fp_options *options;
  unsigned depth; /* the loops around all its sweeps */
  fp_sweep sweeps[FP_MAX_SWEEPS];
  size_t count;
  fp_array_alignments walks[FP_FUSED_LEVELS];
  FP_LIST(const fp_array *) renamed;

  FP_LIST(fp_shared_array) arrays;
  int64_t strip;       /* the places in one turn */
  int64_t turn;        /* the same; or, if all share one nest, enough to price it by */
  int64_t tile;        /* of the columns, in a loop around all; 0 for none */
  bool shares_columns; /* the second loop is shared too */
  fp_estimate apart, fused;
  double before, after;        /* bytes to and from the level that holds the data, in one run */
  bool is_assumed;             /* those are at sizes that were not given */
  FP_LIST(const char *) notes; /* what was declined within it, and why */
} fp_fusion;

/* The first sweep that is not light. */
const fp_sweep *fp_fusion_lead(const fp_fusion *fusion);
/* Its step, as yet without children. */
fp_step fp_fused_step(const fp_fusion *fusion);

#endif
