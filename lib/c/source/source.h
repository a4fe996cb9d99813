/* The C front end: source text in, regions out. */
#ifndef FP_C_SOURCE_SOURCE_H
#define FP_C_SOURCE_SOURCE_H

#include "c/source/input.h"

/* Add the regions and the skipped loops of "source" to "unit", with the options' sizes applied.
 * Look only at options->function if it is set; "found_function" then becomes true if it is defined.
 */
bool fp_source_read(isl_ctx *isl, const fp_source *source, const fp_options *options, fp_unit *unit,
                    bool *found_function, fp_error *error);

#endif
