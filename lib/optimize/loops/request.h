/* Nests that a pragma controls. The cost model has no say in whether they change. */
#ifndef FP_OPTIMIZE_LOOPS_REQUEST_H
#define FP_OPTIMIZE_LOOPS_REQUEST_H

#include "optimize/loops/band.h"

/* Whether a pragma turns off or tiles "loop" or a loop in it. */
bool fp_loop_is_controlled(const fp_loop *loop);

/* Return the first loop to be tiled, from "loop" inwards, or NULL. */
const fp_loop *fp_first_tile_request(const fp_loop *loop);

typedef struct {
  struct fp_step *root;   /* NULL if a request is refused */
  const fp_loop *refused; /* whose request it is */
  const char *text;       /* what was done, or why not; in the nest's arena */
} fp_answer;

/* Tile as the pragmas ask. Unless "is_plain", the search orders the work within a tile. */
fp_answer fp_answer_requests(fp_planned_nest *nest, bool is_plain);

#endif
