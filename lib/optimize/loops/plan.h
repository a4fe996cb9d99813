/* A plan: a faster order for a region's statements, and the reasons for it.
 *
 * The planner takes distinct arrays not to overlap, and the parameters to lie in the region's
 * context. The back end checks both at run time, and runs the original code otherwise. */
#ifndef FP_OPTIMIZE_LOOPS_PLAN_H
#define FP_OPTIMIZE_LOOPS_PLAN_H

#include "machine/machine.h"
#include "region/region.h"

#include <isl/schedule.h>

/* The name of a mark above a one-member band that carries no dependence and should be vectorised.
 * Below it there are only statements and bands with the loop type isl_ast_loop_unroll. */
#define FP_MARK_VECTORIZE "vectorize"
/* The same for an innermost loop that carries none, but that vectors would only slow down. */
#define FP_MARK_SCALAR "scalar"

/* What a back end can carry out besides a new schedule. Zeroed, nothing. */
typedef struct {
  int64_t buffer_bytes;   /* the most that a plan's buffers may take; 0 rules out copies too */
  bool expands_scalars;   /* it can redirect reads and writes of scalars */
  bool sets_final_values; /* without this, only temporary scalars are expanded */
  bool expands_arrays;    /* it can redirect writes to arrays, and copy a buffer back */
  bool shrinks_arrays;    /* it can redirect them to buffers of rank 0, and to those in place */
  bool renames_scalars;   /* it can expand scalars into buffers of rank 0 */
  bool scatters;          /* it can vectorise a loop that stores across rows, a lane at a time */
} fp_back_end;

/* A new array, local to the region and not initialised. Its name is its tuple's. */
typedef struct {
  const char *name;
  const fp_array *like; /* has the same element type */
  unsigned rank;
  int64_t extents[FP_MAX_RANK];
  bool is_expansion; /* it stands in for "like", and is not a copy of it */
  bool is_in_place;  /* it is "like" itself, with its shape, and is not in the plan's list */
} fp_buffer;

/* A new statement, "buffer[to] = array[from]". If the buffer is an expansion it goes the other way,
 * and leaves in the array what the source would. Its name is its tuple's. */
typedef struct {
  const char *name;
  const fp_array *array;
  const fp_buffer *buffer;
  isl_set *domain;
  isl_map *from, *to; /* { Copy[i] -> Array[e] } and { Copy[i] -> Buffer[e] } */
} fp_copy;

/* A reference that goes to a buffer in place of its array, in all its instances. It is a read that
 * a copy serves, or any reference to an expanded scalar or array, or to a shrunk array. A
 * statement's references to one scalar all go to the same element, or all stay. */
typedef struct {
  const fp_reference *reference;
  const fp_buffer *buffer;
  isl_map *access; /* { S[i] -> Buffer[e] } */
  /* { S[i] -> [time] } if the array is shrunk: a slot holds one element in each of these. */
  isl_map *epoch;
} fp_redirection;

/* "scalar = buffer[element]", to run after the whole schedule. */
typedef struct {
  const fp_array *scalar;
  const fp_buffer *buffer;
  isl_set *element; /* { Buffer[e] }: one element, or none at sizes where nothing is to be done */
} fp_final_value;

/* What was chosen for a nest and why, or why nothing was. */
typedef struct {
  const fp_loop *nest; /* an outermost loop */
  size_t first, end; /* the nodes of the region's body that it covers: several if they are fused */
  fp_position position;
  bool is_changed;
  const char *text; /* one sentence, with no capital and no full stop */
  /* Why it stays apart from an earlier nest that shares its data, and why two of its own loops do;
   * or NULL. */
  const char *unfused, *unfused_within;
  /* A loop whose pragma was not obeyed, or NULL; and the warning that the back end must give. */
  const fp_loop *refused;
  const char *warning;
} fp_decision;

/* The plan owns all that it holds, but points into its region: free the plan first. */
typedef struct {
  fp_arena arena;
  /* Over the region's statements and the copies, with no extension nodes. Bands carry loop types
   * and options for isl's AST generator. NULL when the region is best left alone. */
  isl_schedule *schedule;
  /* The parameters for which the schedule pays and all "conditions" hold. The back end must run the
   * original code for others. NULL stands for all. */
  isl_set *guard;
  FP_LIST(isl_set *) conditions; /* on the parameters: without them, a buffer is too small */
  FP_LIST(fp_buffer *) buffers;
  FP_LIST(fp_copy) copies;
  FP_LIST(fp_redirection) redirections;
  FP_LIST(fp_final_value) final_values;
  FP_LIST(fp_decision) decisions; /* in source order */
  bool reorders_reductions;       /* so the back end must let signed sums wrap */
} fp_plan;

void fp_plan_free(fp_plan *plan);

/* Return NULL if the reference stays as it is. */
const fp_redirection *fp_redirection_of(const fp_plan *plan, const fp_reference *reference);

/* { S[i] -> Array[e] }, or the same for the buffer that stands in. */
__isl_keep isl_map *fp_planned_access(const fp_plan *plan, const fp_reference *reference);

/* For the planner's stages. */

/* Takes the maps. */
void fp_plan_redirect(fp_plan *plan, fp_redirection redirection);
/* Free what "before", an earlier state of the plan, does not have. */
void fp_plan_roll_back(fp_plan *plan, const fp_plan *before);

#endif
