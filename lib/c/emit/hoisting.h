/* Whether GCC may hoist or share a product otherwise in the new loops, though its text does not
 * show that. */
#ifndef FP_C_EMIT_HOISTING_H
#define FP_C_EMIT_HOISTING_H

#include "c/emit/products.h"

/* Could a local, a counter, a store or a helper hide that the product "node" is invariant in the
 * old innermost loop or in the new? */
bool fp_may_hide_invariant(const fp_printer *p, fp_instance *instance, const fp_syntax *node);
/* Does fusion bring it beside a product of the same data, however that is spelt? */
bool fp_may_meet_twin(const fp_printer *p, const fp_statement *statement, const fp_syntax *node);

#endif
