/* Measuring the host's speeds. */
#ifndef FP_CALIBRATE_CALIBRATE_H
#define FP_CALIBRATE_CALIBRATE_H

#include "machine/machine.h"

/* Replace the calibration of "machine", whose caches must be the host's, and give its levels their
 * latencies. "progress", unless NULL, is told the share that is done, on the calling thread. */
bool fp_calibrate(fp_machine *machine, const fp_options *options,
                  void (*progress)(double share, void *user), void *user, fp_error *error);

#endif
