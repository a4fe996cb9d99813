/* A sweep: a loop or a lone statement in a sequence, and where in its data each instance works.
 * Two sweeps can share a loop when equal places mean the same data. */
#ifndef FP_OPTIMIZE_LOOPS_SWEEP_H
#define FP_OPTIMIZE_LOOPS_SWEEP_H

#include "optimize/loops/step.h"

/* Fusion follows rows, and the columns within them. */
enum { FP_FUSED_LEVELS = 2 };

/* scale * iterator + a sum of parameters + constant */
typedef struct {
  bool is_known;
  const fp_loop *loop; /* NULL where the whole sweep has one place */
  int64_t scale, constant;
  int64_t *factors; /* one a parameter, or NULL */
} fp_fused_index;

typedef enum { FP_RUNS_WITHIN, FP_RUNS_BEFORE, FP_RUNS_AFTER } fp_sweep_turn;

typedef struct {
  fp_planned_nest *nest;
  fp_group statements;
  fp_position position;
  const fp_step *step;
  const fp_step *own;   /* the same if its order is not the source's, or else NULL */
  const char *obstacle; /* why it joins no other, or NULL */

  /* The rest is its part in one fusion. */
  bool is_light; /* a lone statement or a boundary, beside the others */
  fp_sweep_turn turn;
  fp_fused_index places[FP_FUSED_LEVELS]; /* known only if a shift can respect the dependences */
  int64_t shifts[FP_FUSED_LEVELS];
  isl_set *peeled; /* { [places] }, unshifted: what runs after the shared loop; or NULL */
  bool is_merged;  /* it shares every loop with the sweep before it */
} fp_sweep;

/* At one level, the place of an array's element is "factor" times its subscript "dimension", plus
 * a sum of parameters: that of "low" for row[i - low]. */
typedef struct {
  const fp_array *array;
  unsigned dimension;
  int64_t factor;
  const int64_t *offsets; /* one a parameter, or NULL if all are 0 */
} fp_array_alignment;

typedef FP_LIST(fp_array_alignment) fp_array_alignments;

const fp_shape *fp_sweep_shape(const fp_sweep *sweep, const fp_statement *statement);
/* The statement with the most instances. */
const fp_statement *fp_sweep_main(const fp_sweep *sweep);
double fp_sweep_instances(const fp_sweep *sweep);
/* How many places it has at "level", and its first when shifted. */
double fp_sweep_places_count(const fp_sweep *sweep, unsigned level);
double fp_sweep_first_place(const fp_sweep *sweep, unsigned level);
bool fp_sweep_uses(const fp_sweep *sweep, const fp_array *array, bool writes_only);
const fp_statement *fp_sweep_first_user(const fp_sweep *sweep, const fp_array *scalar);
/* Whether it sets "scalar" before it reads it, in each iteration of a loop at or within "depth". */
bool fp_sweep_sets_first(const fp_sweep *sweep, const fp_array *scalar, unsigned depth);

const fp_array_alignment *fp_alignment_of(fp_array_alignments walks, const fp_array *array);

/* Set the sweep's place at "level" from the arrays in "walks". One that is not light may also
 * choose by itself, and adds the arrays that it walks. Loops outside "depth" are shared already. */
void fp_sweep_align(fp_sweep *sweep, unsigned depth, unsigned level, fp_array_alignments *walks,
                    fp_arena *arena);

/* Whether the row of "reference" stays a constant "lag" behind the sweep's shifted place. */
bool fp_sweep_follows(const fp_sweep *sweep, const fp_reference *reference, unsigned depth,
                      const fp_array_alignment *walk, int64_t *lag);

/* { S[i] -> its place at "level" }, unshifted; 0 if it has none. */
__isl_give isl_aff *fp_sweep_place(const fp_sweep *sweep, const fp_statement *statement,
                                   unsigned level);
/* { S[i] -> [places] } */
__isl_give isl_multi_aff *fp_sweep_places(const fp_sweep *sweep, const fp_statement *statement);

#endif
