/* Whether a file has code for a device. */
#ifndef FP_C_SOURCE_OFFLOAD_H
#define FP_C_SOURCE_OFFLOAD_H

#include "c/source/tokens.h"

typedef struct fp_offloading {
  bool is_present;
  bool is_hidden; /* by a macro, an attribute or a variant, so that any function may be for it */
  const fp_token *sign; /* the first in the main file; NULL if only a header has one */
} fp_offloading;

/* In the file's arena, and searched for only once. */
const fp_offloading *fp_find_offloading(const fp_listing *listing);

#endif
