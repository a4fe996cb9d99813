/* Reuse-based fusion, after Ding and Kennedy: consecutive sweeps take turns in one loop over their
 * data, each far enough behind the others to respect the dependences. Within its turn a sweep keeps
 * its own loops, so it loses neither its vectors nor its register tiles. */
#ifndef FP_OPTIMIZE_LOOPS_FUSION_H
#define FP_OPTIMIZE_LOOPS_FUSION_H

#include "optimize/loops/estimate.h"
#include "optimize/loops/fused.h"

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
