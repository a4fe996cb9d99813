/* What the model took from this build's macros and declarations, checked by every later build. */
#ifndef FP_C_EMIT_PREMISES_H
#define FP_C_EMIT_PREMISES_H

#include "c/emit/printer.h"

/* Print directives and declarations at the top of the block. Return conditions without which the
 * new loops must not run. */
fp_names fp_print_premises(fp_printer *p);

#endif
