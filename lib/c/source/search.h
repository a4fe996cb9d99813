/* Finding the regions of a function, and the loops that belong to none. */
#ifndef FP_C_SOURCE_SEARCH_H
#define FP_C_SOURCE_SEARCH_H

#include "c/source/syntax.h"
#include "region/unit.h"

/* False when out of memory. */
bool fp_search_function(isl_ctx *isl, fp_file *file, fp_symbol *function, fp_unit *unit);

#endif
