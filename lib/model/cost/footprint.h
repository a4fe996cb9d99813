/* Footprints in numbers. What one reference touches in a run of a loop is a box of subscripts, with
 * the last in bytes. The footprint of an array is the union of its references' boxes. */
#ifndef FP_MODEL_COST_FOOTPRINT_H
#define FP_MODEL_COST_FOOTPRINT_H

#include "support/limits.h"

#include <stdbool.h>

/* "count" equal pieces of "width", spread evenly from "low" up to "high". */
typedef struct {
  double low, high, width, count;
} fp_box_side;

typedef struct {
  fp_box_side sides[FP_MAX_RANK];
} fp_box;

/* How an array lies in memory, and the units to count it in. All are in bytes. */
typedef struct {
  unsigned rank;
  const double *pitches; /* from one value of each subscript but the last to the next */
  double grain;          /* a piece of a row may start at any multiple of this */
  double line, page;
  double way; /* of the first cache: addresses this far apart share a set, at every level */
} fp_geometry;

typedef struct {
  double lines, pages;
  double runs;      /* of consecutive lines */
  double set_share; /* of a cache's sets, that its lines fall into */
} fp_footprint;

enum { FP_MOST_BOXES = 16 };

/* Zeroed, empty. Past FP_MOST_BOXES, the last box grows to hold the others. */
typedef struct {
  unsigned count;
  fp_box boxes[FP_MOST_BOXES];
} fp_box_union;

/* Make "box" what "trips" trips touch, if each moves it by "steps". */
void fp_box_repeat(fp_box *box, const fp_geometry *geometry, const double *steps, double trips);

void fp_box_union_add(fp_box_union *all, const fp_geometry *geometry, const fp_box *box);
fp_footprint fp_box_union_footprint(const fp_box_union *all, const fp_geometry *geometry);
fp_footprint fp_box_footprint(const fp_box *box, const fp_geometry *geometry);

#endif
