/* How far dependences reach, and the skews and shifts that make them all point forwards. */
#ifndef FP_OPTIMIZE_LOOPS_DISTANCE_H
#define FP_OPTIMIZE_LOOPS_DISTANCE_H

#include "dependence/dependence.h"

/* Dependences that need a steeper skew than this are not worth following. */
enum { FP_STEEPEST_SKEW = 8 };

typedef struct {
  size_t source, sink; /* places in the group */
  isl_set *steps;      /* { [time, space...] }: the sink's coordinates less the source's */
} fp_distance;

typedef FP_LIST(fp_distance) fp_distances;

/* { S[i] -> the iterator at "depth", negated if its loop runs downwards } */
__isl_give isl_aff *fp_progress(const fp_statement *statement, unsigned depth);

/* { Source[i] -> Sink[j] }: the dependences that no loop outside "depth" carries, through one array
 * or scalar, or through any if "only" is NULL. */
__isl_give isl_map *fp_dependent_instances(const fp_statement *source, const fp_statement *sink,
                                           unsigned depth, const fp_array *only);

/* Return the differences of "pairs", at any sizes. There may be more than are real. */
__isl_give isl_set *fp_steps_between(__isl_take isl_map *pairs);

/* The least of step[axis] + skew * step[0] in "steps": infinity if there are none, and minus
 * that on failure. Axis 0 has no skew. */
double fp_shortest_step(__isl_keep isl_set *steps, unsigned axis, int skew);

/* Return the distances of the dependences within "group" that no loop outside "depth" carries.
 * "coordinates" (kept) has { S[i] -> [time, space...] } for each statement. */
fp_distances fp_measure_distances(fp_group group, unsigned depth, isl_multi_aff *const *coordinates,
                                  fp_arena *arena);
void fp_distances_clear(fp_distances *distances);

/* Find the least skew, and the least shifts for "count" statements, with which no dependence steps
 * back in coordinate[axis] + skew * time + shift. Return -1 if there is none. */
int fp_least_skew(fp_distances distances, unsigned axis, size_t count, int *shifts,
                  fp_arena *arena);

/* Return the least skew with which every dependence between two of "rows" successive times steps
 * strictly forwards in coordinate[1] + skew * time, or -1. */
int fp_least_lag(fp_distances distances, int rows);

#endif
