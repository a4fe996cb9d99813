/* The parts of a loop's header. */
#ifndef FP_C_SOURCE_HEADER_H
#define FP_C_SOURCE_HEADER_H

#include "c/source/builder.h"
#include "c/source/flow.h"

typedef struct {
  const fp_syntax *node;
  fp_loop_parts parts;
  const fp_syntax *name; /* of the iterator, or of the walker that the condition tests */
  /* It has no iterator: the model numbers its iterations from 0, and "name" walks. The rest is then
   * not used. */
  bool is_counted;
  const fp_syntax *start;
  const fp_syntax *amount; /* of the step; NULL for 1 */
  bool subtracts;
  bool steps_in_condition; /* i-- > 0 */
} fp_header;

/* Fill in "h" from its node, or refuse the loop. */
bool fp_match_header(fp_builder *b, fp_header *h);

#endif
