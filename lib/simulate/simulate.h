/* Cache misses by enumeration. It shares no code with the model, so that each checks the other. */
#ifndef FP_SIMULATE_SIMULATE_H
#define FP_SIMULATE_SIMULATE_H

#include "machine/machine.h"
#include "region/region.h"

/* misses = compulsory + capacity + conflict. The first two are the misses of a fully associative
 * cache of the same size, so "conflict" is negative where sets help. */
typedef struct {
  int64_t accesses, misses, compulsory, capacity, conflict, write_backs;
} fp_simulated_counts;

typedef struct {
  fp_simulated_counts total;
  fp_simulated_counts *references, *arrays; /* in the region's order */
} fp_simulated_cache;

typedef struct {
  int64_t accesses;
  fp_simulated_cache caches[FP_MAX_CACHES]; /* in the machine's order */
} fp_simulation;

/* Run the accesses of a region without parameters through each of the machine's caches and TLBs,
 * which start empty and are flushed at the end. The result is in "arena". Refuses a region of more
 * than about 10^10 accesses, or one whose caches would take over 1 GiB to simulate. */
fp_simulation *fp_simulate(const fp_region *region, const fp_machine *machine, fp_arena *arena,
                           fp_error *error);

/* Fail as fp_simulate would, without running anything. */
bool fp_can_simulate(const fp_region *region, const fp_machine *machine, fp_error *error);

#endif
