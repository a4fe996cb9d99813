/* Convex integer sets, compiled so that they can be walked without isl. A shape's first dimensions
 * are inputs, which are given; the others are coordinates, which are walked from the first to the
 * last. */
#ifndef FP_MODEL_MISSES_SHAPE_H
#define FP_MODEL_MISSES_SHAPE_H

#include "region/region.h"
#include "support/number.h"

/* Inputs, then coordinates, then the floors that constraints use. */
enum { FP_SHAPE_VALUES = 40 };

/* Few forms have more terms, so summing so many without a test saves most branches. */
enum { FP_UNROLLED_TERMS = 2 };

typedef struct {
  int64_t factor;
  int value;
} fp_form_term;

/* A bound says "factor * coordinate + sum >= 0", a test "sum >= 0", and a floor
 * "values[target] = floor(sum / factor)". */
typedef struct {
  int64_t constant, factor;
  int target;
  unsigned count;
  const fp_form_term *terms; /* followed by FP_UNROLLED_TERMS with the factor 0 */
} fp_form;

typedef FP_LIST(fp_form) fp_form_list;

/* What can be decided once a coordinate is known. */
typedef struct {
  fp_form_list bounds, floors, tests;
  int64_t period; /* of the floors that use this coordinate */
  bool repeats;   /* within its bounds, so does the rest of the shape; a triangle does not */
} fp_shape_level;

typedef struct {
  unsigned inputs;
  bool is_box;          /* the bounds of its coordinates use only inputs, and it has no strides */
  fp_shape_level given; /* has no bounds */
  fp_shape_level levels[FP_MAX_RANK];
} fp_polyhedron;

typedef FP_LIST(fp_polyhedron) fp_polyhedra;

/* constant + factor * values[value] */
typedef struct {
  int64_t constant;
  int32_t factor, value;
} fp_plain_bound;

/* A plain box has one such range for each coordinate, and no other constraint. */
typedef struct {
  fp_plain_bound low, high;
} fp_plain_range;

/* Return the ranges if the shapes are one plain box, or NULL. */
const fp_plain_range *fp_plain_box(const fp_polyhedra *shapes, unsigned rank, fp_arena *arena);

/* Compile "set", in which no dimension exceeds "magnitude", into shapes that may overlap.
 * Its parameters become further inputs, before the others. False if it is too complex, or its
 * arithmetic could overflow. */
bool fp_shapes_compile(__isl_take isl_set *set, unsigned inputs, double magnitude, fp_arena *arena,
                       fp_polyhedra *shapes);

/* Append "shapes", moved by "offsets" along their coordinates, to "moved". */
bool fp_shapes_move(const fp_polyhedra *shapes, const int64_t *offsets, fp_arena *arena,
                    fp_polyhedra *moved);

/* After fp_level_admits has failed: return by how much at least the value "coordinate" has to grow
 * before it can succeed. */
int64_t fp_level_gap(const fp_shape_level *level, const int64_t *values, int coordinate);

/* These run millions of times. */

static inline int64_t fp_form_sum(const fp_form *form, const int64_t *values)
{
  int64_t sum = form->constant;
  for (unsigned t = 0; t < FP_UNROLLED_TERMS; t++)
    sum += form->terms[t].factor * values[form->terms[t].value];
  for (unsigned t = FP_UNROLLED_TERMS; t < form->count; t++)
    sum += form->terms[t].factor * values[form->terms[t].value];
  return sum;
}

static inline int64_t fp_plain_value(const fp_plain_bound *bound, const int64_t *values)
{
  return bound->constant + (bound->factor * values[bound->value]);
}

/* Compute the level's floors from "values", and return whether its tests hold. */
static inline bool fp_level_admits(const fp_shape_level *level, int64_t *values)
{
  for (size_t f = 0; f < level->floors.count; f++) {
    const fp_form *floor = &level->floors.items[f];
    values[floor->target] = fp_floor_divide(fp_form_sum(floor, values), floor->factor);
  }
  for (size_t t = 0; t < level->tests.count; t++)
    if (fp_form_sum(&level->tests.items[t], values) < 0)
      return false;
  return true;
}

/* Narrow [low, high] to the level's bounds. Return whether anything is left. */
static inline bool fp_level_narrow(const fp_shape_level *level, const int64_t *values, int64_t *low,
                                   int64_t *high)
{
  for (size_t b = 0; b < level->bounds.count; b++) {
    const fp_form *bound = &level->bounds.items[b];
    int64_t limit = fp_form_sum(bound, values);
    if (bound->factor > 0) {
      limit = bound->factor == 1 ? -limit : -fp_floor_divide(limit, bound->factor);
      *low = limit > *low ? limit : *low;
    } else {
      limit = bound->factor == -1 ? limit : fp_floor_divide(limit, -bound->factor);
      *high = limit < *high ? limit : *high;
    }
  }
  return *low <= *high;
}

#endif
