/* Finding when an element or its line is touched, as a formula. The search runs on the numbers of
 * the chamber's point. The constraint that stops it then gives the formula. */
#ifndef FP_MODEL_REGIMES_TOUCHES_H
#define FP_MODEL_REGIMES_TOUCHES_H

#include "model/regimes/model.h"

/* One access, like fp_moment. */
typedef struct {
  unsigned reference;
  fp_linear at[FP_LEVELS];
} fp_symbolic_moment;

enum { FP_MAX_LINE_ROWS = 32 };

/* Neighbouring elements of one row. */
typedef struct {
  int64_t first[FP_MAX_RANK];
  int64_t count;
  int wraps; /* 1 or -1 if it lies beyond that end of the element's long row */
} fp_element_run;

/* An element, or the elements that share its line. */
typedef struct {
  const fp_array *array;
  fp_linear element[FP_MAX_RANK];
  fp_element_run runs[FP_MAX_LINE_ROWS];
  unsigned run_count;
} fp_target;

/* Find the element that "access" touches. False if that access does not happen. */
bool fp_target_of(fp_distance_model *model, const fp_symbolic_moment *access, fp_target *target);
/* Add the other elements of its line, but for those beyond the ends of a long row; then add those.
 * The element lies as near to "place" in the line, from 0 to 1, as its alignment can be. */
void fp_widen_to_line(const fp_distance_model *model, double place, fp_target *target);
void fp_wrap_line(const fp_distance_model *model, fp_target *target);

/* Find the last or first trip of the slice that touches the target, and the last or first
 * reference that does so in it. Return false if there is none. */
bool fp_find_trip(fp_distance_model *model, const fp_target *target, const fp_symbolic_slice *slice,
                  bool is_last, fp_symbolic_moment *found);

/* Complete what fp_find_trip found at "level" to the very access. */
bool fp_find_access(fp_distance_model *model, const fp_target *target, unsigned level, bool is_last,
                    fp_symbolic_moment *found);

#endif
