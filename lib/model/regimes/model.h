/* A region's loops and references with its sizes as variables: what the formulas are asked of.
 *
 * The shapes of model/misses/nest.h are walked with affine forms in place of numbers, in a chamber
 * around the typical sizes (formula/chamber.h). The chamber's first variables are those of the
 * scales. */
#ifndef FP_MODEL_REGIMES_MODEL_H
#define FP_MODEL_REGIMES_MODEL_H

#include "formula/chamber.h"
#include "model/regimes/scales.h"

/* One dimension of an array, at the typical sizes. */
typedef struct {
  double pitch;       /* bytes from one subscript to the next */
  int64_t pitch_unit; /* the largest divisor of the line that surely divides the pitch */
  bool is_pitch_known;
  const fp_linear *extent; /* NULL for the first dimension */
  int64_t short_extent;    /* if it does not grow with the sizes; otherwise 0 */
} fp_dimension;

typedef struct {
  fp_terms bytes; /* of the elements */
  fp_terms lines; /* on average, where the alignment is not known */
} fp_footprint_terms;

typedef struct {
  uint64_t key;
  fp_footprint_terms footprint;
} fp_measured_window;

typedef struct {
  fp_arena *arena;  /* for what lasts */
  fp_arena scratch; /* the chamber's */
  const fp_region *region;
  fp_compiled_nest nest;
  fp_scales scales;
  isl_set *point; /* the typical sizes */
  int64_t line;
  fp_chamber chamber;
  unsigned size_count;
  fp_linear sizes[FP_MAX_VARIABLES];       /* the region's parameters */
  const fp_linear **steps;                 /* by loop of the nest: NULL unless it is symbolic */
  fp_dimension (*dimensions)[FP_MAX_RANK]; /* by array */
  const fp_polyhedra **instances;          /* by statement, once they are compiled */
  FP_LIST(fp_measured_window) windows;
} fp_distance_model;

/* Like fp_slice. */
typedef struct {
  const fp_nest_loop *loop;
  const fp_linear *at;
  fp_linear first, last;
  unsigned begin, end;
} fp_symbolic_slice;

typedef struct {
  fp_symbolic_slice items[(4 * FP_LEVELS) + 1];
  unsigned count;
} fp_symbolic_window;

/* A shape's inputs, coordinates and floors. */
typedef struct {
  const fp_linear *at[FP_SHAPE_VALUES];
} fp_shape_values;

/* "region" is the nest's, or a view of it with other values for its sizes. False on failure. */
bool fp_distance_model_init(fp_distance_model *model, const fp_compiled_nest *nest,
                            const fp_region *region, __isl_keep isl_set *sizes, int64_t line,
                            fp_arena *arena);
/* Call it whatever that returned. */
void fp_distance_model_clear(fp_distance_model *model);

/* Move "terms" from the scratch arena to the lasting one. */
fp_terms fp_model_keep(fp_distance_model *model, fp_terms terms);
/* Drop all variables but the sizes, and all that is in the scratch arena. A failure stays. */
void fp_model_reset(fp_distance_model *model);

const fp_linear *fp_model_step(const fp_distance_model *model, const fp_nest_loop *loop);
/* Return what the loop's trips are known to differ by. */
double fp_model_grain(const fp_distance_model *model, const fp_nest_loop *loop);

/* Return the largest divisor of the line by multiples of which alone the address of "subscript"
 * varies with the chamber's variables. */
int64_t fp_address_unit(const fp_distance_model *model, const fp_dimension *dimension,
                        const fp_linear *subscript);

/* Add the slice unless it is empty. */
void fp_window_add(fp_distance_model *model, fp_symbolic_window *window,
                   const fp_symbolic_slice *slice);

/* Shapes, with forms for values. These narrow the chamber. */

/* Set the sizes and "count" trips. Return the number of values that are set. */
unsigned fp_set_inputs(const fp_distance_model *model, const fp_linear *trips, unsigned count,
                       fp_shape_values *values);
void fp_set_slice(const fp_distance_model *model, const fp_symbolic_slice *slice,
                  fp_shape_values *values);
fp_linear fp_form_linear(const fp_form *form, const fp_shape_values *values);
void fp_set_floors(fp_distance_model *model, const fp_shape_level *level, fp_shape_values *values);
/* Like fp_level_admits and fp_level_narrow. */
bool fp_symbolic_admits(fp_distance_model *model, const fp_shape_level *level,
                        fp_shape_values *values);
bool fp_symbolic_bounds(fp_distance_model *model, const fp_shape_level *level,
                        const fp_shape_values *values, fp_linear *low, fp_linear *high);
/* Like fp_loop_trips. */
bool fp_symbolic_trips(fp_distance_model *model, const fp_nest_loop *loop, const fp_linear *at,
                       fp_linear *first, fp_linear *last);

#endif
