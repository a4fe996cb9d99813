/* What to measure on a machine. */
#ifndef FP_CALIBRATE_EXPERIMENTS_H
#define FP_CALIBRATE_EXPERIMENTS_H

#include "machine/machine.h"

/* List the teams and probes, without results, for "cores" cores with "memory" bytes. Lines can be
 * exclusive or invalid only if the processor "can_flush". */
void fp_plan_experiments(fp_calibration *plan, const fp_machine *machine, unsigned cores,
                         int64_t memory, bool can_flush);

/* Return the threads that a probe needs: the states of other cores take a second one. */
unsigned fp_probe_team_size(const fp_probe *probe);

#endif
