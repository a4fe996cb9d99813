/* Accesses, and slices of the trace between them, named by loops and trips. */
#ifndef FP_MODEL_MISSES_SLICE_H
#define FP_MODEL_MISSES_SLICE_H

#include "model/misses/nest.h"

/* One access. */
typedef struct {
  unsigned reference;
  int64_t at[FP_LEVELS];
} fp_moment;

/* The references [begin, end) in the trips "first" to "last" of "loop", within the outer trips
 * "at". Over more than one trip, the references are all of the loop's. */
typedef struct {
  const fp_nest_loop *loop;
  const int64_t *at;
  int64_t first, last;
  unsigned begin, end;
} fp_slice;

/* Slices in the order they run. They point into the moments that they were made from. */
typedef struct {
  fp_slice items[(4 * FP_LEVELS) + 1];
  unsigned count;
} fp_window;

fp_slice fp_whole_region(const fp_compiled_nest *nest);

/* The accesses after "from" (NULL: the start) and before "to" (NULL: the end). */
void fp_window_between(fp_window *window, const fp_compiled_nest *nest, const fp_moment *from,
                       const fp_moment *to);

/* Append the access "moment" itself. */
void fp_window_include(fp_window *window, const fp_compiled_nest *nest, const fp_moment *moment);

/* The deepest level at which the two moments lie in the same run of a loop. */
unsigned fp_parting_level(const fp_compiled_nest *nest, const fp_moment *a, const fp_moment *b);

/* Set the inputs of a reference's images for a slice. */
static inline void fp_slice_inputs(const fp_slice *slice, int64_t *values)
{
  unsigned level = slice->loop->level;
  fp_copy_trips(values, slice->at, level);
  values[level] = slice->first;
  values[level + 1] = slice->last;
}

/* The slice's first reference to an array. It has none if that is not before its end. */
static inline unsigned fp_first_of_array(const fp_compiled_nest *nest, const fp_slice *slice,
                                         unsigned array)
{
  unsigned r = slice->loop->first_of_array[array];
  while (r < slice->begin)
    r = nest->references[r].next_of_array;
  return r;
}

/* Estimate the number of accesses, from a few trips of each loop. */
double fp_window_accesses(const fp_compiled_nest *nest, const fp_window *window);

#endif
