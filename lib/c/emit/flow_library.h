/* What calls of functions without a body do to constants. */
#ifndef FP_C_EMIT_FLOW_LIBRARY_H
#define FP_C_EMIT_FLOW_LIBRARY_H

#include "c/source/syntax.h"
#include "optimize/constants/flow.h"

/* May a compiler work out its result, and get another than the library does? */
bool fp_may_be_evaluated_otherwise(const fp_symbol *function);
/* "arguments" has room for at least two. */
fp_flow_value fp_flow_library_call(fp_constant_flow *flow, const fp_syntax *call,
                                   const fp_flow_value *arguments);

#endif
