/* The working set of a tile whose sizes are yet to be chosen. */
#ifndef FP_MODEL_REUSE_TILE_H
#define FP_MODEL_REUSE_TILE_H

#include "region/region.h"

#include <isl/polynomial.h>

/* Return the bytes that one full tile touches, as a polynomial in its sizes: one parameter for each
 * loop from depth "first" inwards, named B and the loop's name. The statements have one parent. The
 * tile lies away from the diagonals, where references such as a[i] and a[j] would meet. The result
 * is the piece that holds at "sizes", one a tiled loop; or NULL if it cannot be counted. */
__isl_give isl_qpolynomial *fp_tile_working_set(const fp_statement *const *statements, size_t count,
                                                unsigned first, const int64_t *sizes);

/* Evaluate a working set. NaN on failure. */
double fp_tile_bytes(__isl_keep isl_qpolynomial *working_set, const int64_t *sizes);

#endif
