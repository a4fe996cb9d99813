/* The report of "footprint simulate". */
#ifndef FP_REPORT_SIMULATION_H
#define FP_REPORT_SIMULATION_H

#include "region/unit.h"
#include "simulate/simulate.h"

typedef struct {
  const fp_region *region;
  fp_region *bound; /* until it has been simulated */
  const fp_simulation *result;
} fp_simulated_region;

typedef struct {
  const fp_machine *machine;
  fp_arena arena;
  FP_LIST(fp_simulated_region) regions;
  FP_LIST(fp_skipped) skipped;
} fp_simulation_report;

/* The caller frees these. A failure may also show in the arena. */
char *fp_simulation_as_text(fp_simulation_report *r);
char *fp_simulation_as_json(fp_simulation_report *r);

#endif
