/* Which arrays are accessed together, element by element, in short stretches of a run. */
#ifndef FP_PROFILE_MEASURE_AFFINITY_H
#define FP_PROFILE_MEASURE_AFFINITY_H

#include "profile/measure/catalogue.h"

enum { FP_AFFINITY_WINDOW = 256 };

/* Start it zeroed but for the table of pairs, whose values are int64_t. */
typedef struct {
  fp_hash_table pairs; /* by object and other; an object with itself counts its probes */
  uint64_t elements[FP_AFFINITY_WINDOW];
  uint16_t objects[FP_AFFINITY_WINDOW];
  unsigned count, core;
  uint64_t next_start; /* a time */
} fp_affinity_probe;

static inline bool fp_wants_accesses(const fp_affinity_probe *probe, uint64_t time, unsigned core)
{
  return time >= probe->next_start && (!probe->count || core == probe->core);
}

/* An access to "entry", which has been attributed. */
void fp_probe_access(fp_affinity_probe *probe, const fp_catalogue *catalogue,
                     const fp_catalogue_entry *entry, uint64_t address, uint64_t time,
                     unsigned core);

void fp_store_affinities(const fp_affinity_probe *probe, fp_profile *profile);

#endif
