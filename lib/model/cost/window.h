/* Windows: the loops of a filter or a convolution that go over its taps. They are short in
 * practice, whatever the other sizes are. Nothing here decides what is legal. */
#ifndef FP_MODEL_COST_WINDOW_H
#define FP_MODEL_COST_WINDOW_H

#include "region/region.h"

/* Return a bit for each loop that is added to another in a subscript, as k is in a[i + k], and that
 * the statement sums over. */
unsigned fp_sliding_loops(const fp_statement *statement);

#endif
