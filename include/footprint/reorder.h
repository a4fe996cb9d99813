/* Run-time reordering of data and of interactions, for loops whose subscripts are read from arrays.
 * Link libfootprint-reorder.a, which needs only libc.
 *
 * An order is an array of size_t in which order[new position] = old position. The functions return
 * true, or return false with the reason in "error" (which may be NULL) and nothing else written.
 * They keep no state, so threads may call them at once on different outputs. */
#ifndef FOOTPRINT_REORDER_H
#define FOOTPRINT_REORDER_H

#include "error.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FP_MAX_DIMENSIONS = 4, FP_MAX_MEMBER_ARRAYS = 8 };

/* Where the elements lie in space. If a point's coordinates are side by side, set only axes[0];
 * otherwise give the first point's coordinate on every axis. */
typedef struct {
  size_t count;
  unsigned dimensions;    /* 1 to FP_MAX_DIMENSIONS */
  size_t coordinate_size; /* sizeof(float) or sizeof(double) */
  const void *axes[FP_MAX_DIMENSIONS];
  size_t stride; /* bytes from one point to the next; 0 if nothing lies between them */
} fp_points;

/* Edges, triangles or other tuples of indices, counted from 0. If a tuple's members are side by
 * side, set only members[0], and any arity will do; otherwise give each member of the first tuple.
 * Only fp_renumber writes to them. */
typedef struct {
  size_t count;
  unsigned arity;
  size_t index_size; /* 1, 2, 4 or 8: the sizeof an integer type that can number every element */
  void *members[FP_MAX_MEMBER_ARRAYS];
  size_t stride; /* bytes from one tuple to the next; 0 if nothing lies between them */
} fp_interactions;

/* Order "elements" elements as "list" first mentions them, and then those that it never does. */
bool fp_order_by_first_touch(const fp_interactions *list, size_t elements, size_t *order,
                             fp_error *error);

/* Order the points along a Hilbert curve. Equal points keep their order, and so do those with a NaN
 * or infinite coordinate, which come last. */
bool fp_order_by_hilbert(const fp_points *points, size_t *order, fp_error *error);

/* Order the tuples of "list" along a Hilbert curve through (lowest member, highest member). */
bool fp_order_interactions_by_hilbert(const fp_interactions *list, size_t elements, size_t *order,
                                      fp_error *error);

/* Cut the elements into blocks of "block", and bring together the tuples whose lowest and highest
 * members are in the same two blocks. Those keep their order. */
bool fp_order_interactions_by_blocks(const fp_interactions *list, size_t elements, size_t block,
                                     size_t *order, fp_error *error);

/* Move "count" items of "size" bytes into "order", as memcpy would. Needs room for a copy. */
bool fp_permute(void *array, size_t count, size_t size, const size_t *order, fp_error *error);

/* Undo fp_permute with the same order. */
bool fp_unpermute(void *array, size_t count, size_t size, const size_t *order, fp_error *error);

/* Make the indices of "list" follow "elements" elements that fp_permute moves into "order". */
bool fp_renumber(const fp_interactions *list, size_t elements, const size_t *order,
                 fp_error *error);

/* Set inverse[old position] = new position. It may be the same array as "order". */
bool fp_invert_order(const size_t *order, size_t count, size_t *inverse, fp_error *error);

#ifdef __cplusplus
}
#endif

#endif
