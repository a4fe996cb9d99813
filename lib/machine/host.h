/* What the machine that we run on says about itself. */
#ifndef FP_MACHINE_HOST_H
#define FP_MACHINE_HOST_H

#include "machine/machine.h"

/* Add the data caches of the first processor that we may use. A "line" other than 0 replaces
 * theirs. */
bool fp_host_caches(fp_machine *machine, int64_t line, fp_error *error);

void fp_host_vectors(fp_machine *machine);

/* List one processor of each core that we may use, neighbours first, up to "most". Return how many.
 */
unsigned fp_host_cores(unsigned *processors, unsigned most);

#endif
