/* The lines that one thread takes from the caches of the others, from loop to loop. */
#ifndef FP_MODEL_TIME_COHERENCE_H
#define FP_MODEL_TIME_COHERENCE_H

#include "machine/machine.h"
#include "region/layout.h"

/* Of one reference, in one run of the region. */
typedef struct {
  double lines[FP_STATES]; /* by the state that it finds them in */
  double contested;        /* that another thread writes in the same loop */
} fp_exchanges;

/* "own" has the thread's instances of each statement, in a region without parameters. Fill "cold"
 * for a run that starts with empty caches and "warm" for the next, each by reference. False if that
 * is too much work. */
bool fp_follow_states(const fp_region *region, isl_set *const *own, const fp_placement *places,
                      int64_t line, fp_exchanges *cold, fp_exchanges *warm, fp_arena *arena);

/* Whether the statement of "write" reads the same element. */
bool fp_is_update(const fp_reference *write);

#endif
