/* Defensive tiling, after Bao and Ding: planning for a shared cache that other programs fill. */
#ifndef FP_OPTIMIZE_LOOPS_DEFEND_H
#define FP_OPTIMIZE_LOOPS_DEFEND_H

#include "machine/machine.h"
#include "support/text.h"

/* Return "machine" with each shared cache cut to the part that the program may count on. Costs
 * never fall as a cache shrinks, so the best plan for it has the least worst case. */
fp_machine fp_defended_machine(const fp_machine *machine, const fp_options *options);

/* Add a clause, ending in "; ", if "machine" is a defended one. */
void fp_explain_defence(fp_text *text, const fp_machine *machine, fp_arena *arena);

#endif
