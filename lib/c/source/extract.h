/* Turning consecutive statements into a region. */
#ifndef FP_C_SOURCE_EXTRACT_H
#define FP_C_SOURCE_EXTRACT_H

#include "c/source/refusal.h"
#include "c/source/syntax.h"

/* Return the model of all of "statements", or NULL and why not. */
fp_region *fp_extract(isl_ctx *isl, fp_file *file, fp_symbol *function,
                      fp_syntax *const *statements, size_t count, fp_refusal *refusal);

#endif
