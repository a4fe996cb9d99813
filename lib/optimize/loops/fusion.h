/* Reuse-based fusion, after Ding and Kennedy: consecutive sweeps take turns in one loop over their
 * data, each far enough behind the others to respect the dependences. Within its turn a sweep keeps
 * its own loops, so it loses neither its vectors nor its register tiles. */
#ifndef FP_OPTIMIZE_LOOPS_FUSION_H
#define FP_OPTIMIZE_LOOPS_FUSION_H

#include "optimize/loops/estimate.h"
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

/* fusion.c */

/* What became of the sweeps at the start of a sequence. */
typedef struct {
  fp_fusion *fusion; /* of all of them, or NULL. Clear it when done. */
  size_t count;      /* at least 1 */
  /* The sweep that shares data with those before it but stays apart, and why; or NULL. */
  size_t declined;
  const char *reason;
  bool is_evident; /* their data are in a near cache anyway */
} fp_fusion_choice;

/* "setting" gives the fields of a fusion up to "depth". Sets isl budgets. */
fp_fusion_choice fp_choose_fusion(const fp_fusion *setting, const fp_sweep *sweeps, size_t count);
void fp_fusion_clear(fp_fusion *fusion);

/* fusion_rename.c */

/* List the scalars that each of the first "count" sweeps sets before it reads. */
void fp_fusion_find_renamings(fp_fusion *fusion, size_t count);
/* Whether each sweep has a "scalar" of its own, so that it ties none to another. */
bool fp_fusion_renames(const fp_fusion *fusion, const fp_array *scalar);
/* Add the buffers, redirections and conditions. */
void fp_fusion_rename(const fp_fusion *fusion, fp_plan *plan);

/* fusion_shift.c */

/* { Source[i] -> Sink[j] } for two sweeps or one, through "array", or through any if NULL. */
__isl_give isl_union_map *fp_sweep_dependences(const fp_fusion *fusion, const fp_sweep *source,
                                               const fp_sweep *sink, const fp_array *array);
/* Find the turn, the shifts and the peeled places of sweep "last". Return NULL, or why not. */
const char *fp_fusion_place(fp_fusion *fusion, size_t last);
/* The places that one register tile of the sweep's own order covers. */
int64_t fp_sweep_jam(const fp_sweep *sweep);

/* fusion_choice.c */

/* Fill in the arrays, the strips and tiles, and the predictions. */
void fp_fusion_measure(fp_fusion *fusion);
/* Return NULL if it pays, or else why not. */
const char *fp_fusion_drawback(const fp_fusion *fusion);
/* Return why not if the first "count" of "sweeps" plainly have too little data to gain. */
const char *fp_fusion_too_small(const fp_fusion *setting, const fp_sweep *sweeps, size_t count);
/* Undo all shrinking. Return whether there was any. */
bool fp_fusion_keep_arrays(fp_fusion *fusion);
const fp_sweep *fp_fusion_lead(const fp_fusion *fusion);

/* fusion_merge.c */

/* Let neighbours share their innermost loops where that costs nothing. */
void fp_fusion_merge(fp_fusion *fusion);
/* Whether all the sweeps in the shared loop have done so. */
bool fp_fusion_is_one_nest(const fp_fusion *fusion);

/* fusion_shrink.c */

/* Choose what each temporary shrinks to. */
void fp_fusion_shrink(fp_fusion *fusion);
/* Add the buffers and redirections. */
void fp_fusion_redirect(const fp_fusion *fusion, fp_plan *plan);

/* fusion_schedule.c */

__isl_give isl_schedule *fp_fusion_schedule(const fp_fusion *fusion, fp_plan *plan);

/* fusion_explain.c */

/* "line 12", or "loop 3" where lines are not known. */
const char *fp_sweep_name(const fp_sweep *sweep, fp_arena *arena);
/* Add clauses, each ending in "; ". */
void fp_explain_fusion(fp_text *text, const fp_fusion *fusion);

#endif
