/* The shapes of one array that slices touch, with their inputs filled in. */
#ifndef FP_MODEL_MISSES_PIECES_H
#define FP_MODEL_MISSES_PIECES_H

#include "model/misses/memory.h"

struct fp_piece {
  const fp_polyhedron *shape;
  int side;
  /* Within the outer coordinates that a scan has reached. Those of a box never change, and may take
   * in its neighbours; it needs no values. */
  int64_t low[FP_MAX_RANK], high[FP_MAX_RANK];
  int64_t values[FP_SHAPE_VALUES];
};

typedef struct {
  fp_piece **items;
  size_t count;
} fp_piece_list;

/* Append the slice's pieces of "array", which lie in the memory's room. */
void fp_open_pieces(fp_memory *memory, const fp_slice *slice, const fp_array *array, int side,
                    bool writes_only, fp_piece_list *pieces);

/* The first and the last line that the pieces can touch, or lines beyond those. */
fp_line_run fp_span_of_pieces(const fp_memory *memory, const fp_array *array, fp_piece_list pieces);

#endif
