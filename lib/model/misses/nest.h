/* A region compiled for the cache model. Its parameters, if it has any, are the first inputs of
 * every shape. Only the formulas in "model/regimes/model.h" can work with those.
 *
 * Time is counted in trips: each loop's iterator is divided by its step, so that all run upwards by
 * one. The region itself is the loop at level 0, with the single trip 0. References keep the
 * region's numbers, so those within any node are a range. */
#ifndef FP_MODEL_MISSES_NEST_H
#define FP_MODEL_MISSES_NEST_H

#include "model/misses/shape.h"

#include <string.h>

enum { FP_LEVELS = FP_MAX_DEPTH + 1 };

/* The shapes of a region with parameters can be evaluated at values up to this. */
#define FP_MAX_SYMBOLIC_VALUE 0x1p34

typedef struct fp_nest_loop fp_nest_loop;
struct fp_nest_loop {
  unsigned level;
  const fp_nest_loop *parent;
  unsigned begin, end;      /* its references */
  fp_polyhedra trips;       /* { [outer trips, trip] } that make an access */
  unsigned *first_of_array; /* by array: its first reference in the loop, or a later number */
  int64_t most_trips;       /* of any one run, or more */
};

typedef struct {
  const fp_reference *source;
  unsigned level; /* of the innermost loop around it */
  const fp_nest_loop *loops[FP_LEVELS];
  /* By level: { [outer trips, first trip, last trip, element] }, what those trips touch. */
  fp_polyhedra images[FP_LEVELS];
  const fp_plain_range *boxes[FP_LEVELS]; /* the same, where that is a plain box; or NULL */
  int cover; /* the last earlier reference in the same body that touches all that it does, or -1 */
  /* The first reference, to any array, that runs in the same trips and whose subscripts differ only
   * by constants; it may be this one. The images are that one's, moved by "offsets". */
  unsigned leader;
  int64_t offsets[FP_MAX_RANK];
  unsigned next_of_array; /* the next reference to its array, or the number of references */
  /* The references to its array, from this one up to that, have one leader, and touch one element
   * after another in a row. */
  unsigned last_in_row;
} fp_nest_reference;

typedef struct {
  const fp_region *region;
  fp_nest_loop *loops; /* the region, then its loops in order */
  size_t loop_count;
  fp_nest_reference *references;
  size_t shape_count;
  int64_t magnitude; /* above any trip or subscript, unless there are parameters */
} fp_compiled_nest;

/* Compile a region in "arena". False if that is too much work, or the sizes are too large to
 * compute with. */
bool fp_nest_compile(fp_compiled_nest *nest, const fp_region *region, fp_arena *arena);

/* The same, with shapes that are quicker to evaluate. They are right only where every trip lies
 * within what fp_loop_trips gives for it. */
bool fp_nest_compile_trimmed(fp_compiled_nest *nest, const fp_region *region, fp_arena *arena);

/* Copy at least "count" trips, of FP_LEVELS. A fixed length is quicker than a loop. */
static inline void fp_copy_trips(int64_t *to, const int64_t *from, unsigned count)
{
  enum { USUAL = 4 };
  memcpy(to, from, USUAL * sizeof *to);
  for (unsigned level = USUAL; level < count; level++)
    to[level] = from[level];
}

/* Find the first and last trip of "loop" within the outer trips "at". False if it has none. */
bool fp_loop_trips(const fp_nest_loop *loop, const int64_t *at, int64_t *first, int64_t *last);

/* The references of the node that holds "reference" in the body of its loop at "level". */
void fp_node_of(const fp_compiled_nest *nest, unsigned reference, unsigned level, unsigned *begin,
                unsigned *end);

#endif
