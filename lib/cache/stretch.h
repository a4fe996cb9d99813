/* Accesses, and stretches of the trace between them, named by loops and trips. */
#ifndef FP_CACHE_STRETCH_H
#define FP_CACHE_STRETCH_H

#include "cache/nest.h"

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
} fp_stretch;

/* Stretches in the order they run. They point into the moments that they were made from. */
typedef struct {
  fp_stretch items[(4 * FP_LEVELS) + 1];
  unsigned count;
} fp_window;

fp_stretch fp_whole_region(const fp_nest *nest);

/* The accesses after "from" (NULL: the start) and before "to" (NULL: the end). */
void fp_window_between(fp_window *window, const fp_nest *nest, const fp_moment *from,
                       const fp_moment *to);

/* Append the access "moment" itself. */
void fp_window_include(fp_window *window, const fp_nest *nest, const fp_moment *moment);

/* The deepest level at which the two moments lie in the same run of a loop. */
unsigned fp_parting_level(const fp_nest *nest, const fp_moment *a, const fp_moment *b);

/* Set the inputs of a reference's images for a stretch. */
static inline void fp_stretch_inputs(const fp_stretch *stretch, int64_t *values)
{
  unsigned level = stretch->loop->level;
  fp_copy_trips(values, stretch->at, level);
  values[level] = stretch->first;
  values[level + 1] = stretch->last;
}

/* The stretch's first reference to an array. It has none if that is not before its end. */
static inline unsigned fp_first_of_array(const fp_nest *nest, const fp_stretch *stretch,
                                         unsigned array)
{
  unsigned r = stretch->loop->first_of_array[array];
  while (r < stretch->begin)
    r = nest->references[r].next_of_array;
  return r;
}

/* Estimate the number of accesses, from a few trips of each loop. */
double fp_window_accesses(const fp_nest *nest, const fp_window *window);

#endif
