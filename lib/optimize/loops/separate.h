/* Loops for pieces of statements that have places in one space, in the order of those places. */
#ifndef FP_OPTIMIZE_LOOPS_SEPARATE_H
#define FP_OPTIMIZE_LOOPS_SEPARATE_H

#include "optimize/loops/restate.h"

typedef struct {
  const fp_loop *like;
  const char *name;
  bool is_downward; /* its iterator is the place, negated */
} fp_new_axis;

typedef struct {
  const fp_statement *source;
  isl_map *places; /* { Source[i] -> [place] }, one to one */
} fp_placed_piece;

typedef FP_LIST(fp_placed_piece) fp_placed_pieces;

/* Add them to "result". Pieces at one place run in the order of the list. */
bool fp_separate_pieces(fp_restatement *result, fp_placed_pieces pieces, const fp_new_axis *axes);

#endif
