/* The dependences within a nest: every ordered pair of instances that touch the same element or
 * scalar, one of them writing. No write hides an earlier one, so conditional writes are covered. */
#ifndef FP_DEPENDENCE_DEPENDENCE_H
#define FP_DEPENDENCE_DEPENDENCE_H

#include "region/region.h"

#include <isl/union_map.h>

enum { FP_BACKWARD = 1, FP_SAME = 2, FP_FORWARD = 4 };

typedef struct {
  const fp_statement *source, *sink;
  const fp_array *array;
  /* The depth of the loop that carries it, or the number of common loops if none does. */
  unsigned level;
  /* For each loop, the ways it can go from source to sink. Only where the two have one parent. */
  unsigned char directions[FP_MAX_DEPTH];
  bool is_private;   /* it only keeps the iterations of one body from mingling */
  bool is_reduction; /* the two may swap, but not run at once */
} fp_dependence;

typedef FP_LIST(fp_dependence) fp_dependences;

/* Statements in source order. */
typedef FP_LIST(const fp_statement *) fp_group;
typedef FP_LIST(fp_group) fp_groups;

/* Failures show in isl's error state and in the arena. */
fp_dependences fp_find_dependences(fp_group nest, fp_arena *arena);

/* { Source[i] -> Sink[j] }: the pairs in "group" that no loop outside "depth" carries. */
__isl_give isl_union_map *fp_dependent_pairs(const fp_region *region, fp_group group,
                                             unsigned depth, fp_arena *arena);

/* Return those within "group" that no loop outside "depth" carries. */
fp_dependences fp_dependences_within(fp_dependences all, fp_group group, unsigned depth,
                                     fp_arena *arena);

/* Split "group" into its cycles of dependence, in an order that respects the rest. */
fp_groups fp_dependence_components(fp_dependences within, fp_group group, fp_arena *arena);

/* Return the position of "statement" in "group", or its count. */
size_t fp_group_find(fp_group group, const fp_statement *statement);

#endif
