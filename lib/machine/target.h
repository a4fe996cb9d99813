/* Target triples, as far as they choose a machine. NULL and "" stand for the host's. */
#ifndef FP_MACHINE_TARGET_H
#define FP_MACHINE_TARGET_H

#include <stdbool.h>

/* Is it another processor family or another system than the host's? */
bool fp_is_cross_target(const char *triple);

/* Return the name of the preset for a target whose caches are unknown. */
const char *fp_default_preset(const char *triple);

/* Return the last triple among a compiler's flags, or NULL. */
const char *fp_target_in_flags(const char *const *flags, int count);

#endif
