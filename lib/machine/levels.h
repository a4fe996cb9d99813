/* The rules that a machine's levels obey, wherever they come from. */
#ifndef FP_MACHINE_LEVELS_H
#define FP_MACHINE_LEVELS_H

#include "machine/machine.h"

/* Return the level of that name, in any case, or NULL. */
fp_cache *fp_find_level(fp_machine *machine, const char *name);

/* Add a level with this name and the rest of "level": a TLB after the TLBs, a data cache at "place"
 * among the data caches. */
bool fp_add_level(fp_machine *machine, const char *name, fp_cache level, bool is_tlb,
                  unsigned place, fp_error *error);

/* Check the geometry and order of the levels. Ways of 0 mean all lines, and become that number. */
bool fp_finish_levels(fp_machine *machine, fp_error *error);

bool fp_set_latency(fp_machine *machine, const fp_latency_option *given, fp_error *error);

#endif
