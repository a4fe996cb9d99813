/* What the machine that we run on says about itself. The answers do not depend on which processors
 * the process may use, and asking never moves it to another. */
#ifndef FP_MACHINE_HOST_H
#define FP_MACHINE_HOST_H

#include "machine/machine.h"

/* Set the data caches to those of the core that has the largest, or to none if the host reports
 * none. A "line" other than 0 replaces theirs. */
bool fp_host_caches(fp_machine *machine, int64_t line, fp_error *error);

void fp_host_vectors(fp_machine *machine);

/* List one processor of each core that we may use, up to "most", and return how many. Those with
 * the largest caches come first, and neighbours stay together. */
unsigned fp_host_cores(unsigned *processors, unsigned most);

#endif
