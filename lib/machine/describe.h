/* From options to a machine: a preset, a file or the host, with the levels that they change. */
#ifndef FP_MACHINE_DESCRIBE_H
#define FP_MACHINE_DESCRIBE_H

#include "machine/machine.h"

/* Describe the machine that the options name, with the levels that they give replaced or added.
 * If they name none, it is the host, and any data caches given replace all of the host's. */
bool fp_machine_from_options(fp_machine *machine, const fp_options *options, fp_error *error);
/* The same for code that is compiled for "triple", or for the host if that is NULL or empty.
 * Another target's default takes the place of the host. */
bool fp_machine_for_target(fp_machine *machine, const fp_options *options, const char *triple,
                           fp_error *error);

#endif
