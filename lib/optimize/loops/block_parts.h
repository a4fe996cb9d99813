/* The parts into which a block cuts a statement of a factorisation or a solve. The far part needs
 * nothing that the block's own iterations make in turn, and so runs apart, as a product.
 *
 * A loop that runs up to a blocked iterator is split where the block starts: its far part needs
 * only earlier blocks. Loops that start at one are split where it ends: only later blocks need
 * theirs. */
#ifndef FP_OPTIMIZE_LOOPS_BLOCK_PARTS_H
#define FP_OPTIMIZE_LOOPS_BLOCK_PARTS_H

#include "optimize/loops/blocking.h"

enum { FP_MAX_BLOCK_PARTS = 3 };

/* Zeroed, the whole statement. */
typedef struct {
  unsigned near, far; /* a bit for each loop that is kept within the block, or out of it */
  unsigned which;     /* of the blocked loops */
  bool is_at_end;
} fp_block_part;

/* Fill in the parts in their order, and return their number. */
unsigned fp_split_at_block(const fp_blocking *blocking, const fp_statement *statement,
                           fp_block_part *parts);

__isl_give isl_set *fp_part_instances(const fp_blocking *blocking, const fp_statement *statement,
                                      fp_block_part part);
/* Those in any one block, whose number is a further parameter: isl is quicker without divisions. */
__isl_give isl_set *fp_part_in_some_block(const fp_blocking *blocking,
                                          const fp_statement *statement, fp_block_part part);
/* The statement's bounds, but for those that the part's cuts make needless. */
__isl_give isl_set *fp_part_outline(const fp_blocking *blocking, const fp_statement *statement,
                                    fp_block_part part);

#endif
