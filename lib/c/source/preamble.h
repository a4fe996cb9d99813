/* The directives above a loop that bind only the loop as it is written, and so move with it: our
 * pragmas, hints to a vectoriser, OpenMP that the flags leave off, and any #if around those. */
#ifndef FP_C_SOURCE_PREAMBLE_H
#define FP_C_SOURCE_PREAMBLE_H

#include "c/source/tokens.h"

typedef struct {
  const fp_token *first; /* the statement's own first token if there are none */
  bool has_openmp;
} fp_preamble;

fp_preamble fp_preamble_of(const fp_listing *listing, const fp_token *statement);

#endif
