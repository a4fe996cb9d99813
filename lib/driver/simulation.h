/* "footprint simulate". */
#ifndef FP_DRIVER_SIMULATION_H
#define FP_DRIVER_SIMULATION_H

#include "machine/machine.h"
#include "region/unit.h"

/* Simulate the unit's regions, and return the report in options->format for the caller to free.
 * A region with an unknown size is listed as skipped, or is an error if all are like it. */
char *fp_report_simulation(const fp_unit *unit, const fp_machine *machine,
                           const fp_options *options, fp_error *error);

/* Say that "purpose" needs values for the region's unknown sizes, and how to give them. */
fp_skipped fp_skip_for_sizes(fp_arena *arena, const fp_region *region, const char *purpose);

#endif
