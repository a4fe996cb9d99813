/* The least and greatest values that a nest computes, as expressions in its sizes. */
#ifndef FP_C_EMIT_RANGES_H
#define FP_C_EMIT_RANGES_H

#include "c/emit/printer.h"

/* Return a function of the sizes as an operand, which is 0 at sizes where it has no value. */
const char *fp_extreme_text(fp_printer *p, __isl_take isl_pw_aff *value);
/* Add the conditions under which no integer with products of sizes wraps around. They must come
 * after all others on the sizes. */
void fp_add_wrap_tests(fp_printer *p, fp_names *tests);

#endif
