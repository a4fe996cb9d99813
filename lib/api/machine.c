#include <footprint/footprint.h>

#include "calibrate/calibrate.h"
#include "machine/describe.h"
#include "machine/file.h"
#include "machine/presets.h"

static bool check_calibration_options(const fp_options *options, fp_error *error)
{
  if (!options->calibrate)
    return (options->duration == 0 && !options->threads) ||
           fp_fail(error, FP_BAD_USAGE, "--%s goes with --calibrate",
                   options->threads ? "threads" : "duration");
  fp_machine preset = {0};
  return !options->machine || !fp_machine_preset(&preset, options->machine) ||
         fp_fail(error, FP_BAD_USAGE,
                 "--calibrate measures the host, not the preset '%s': run it on that machine",
                 options->machine);
}

char *fp_describe_machine_with_progress(const fp_options *options,
                                        void (*progress)(double share, void *user), void *user,
                                        fp_error *error)
{
  fp_machine machine;
  bool done = check_calibration_options(options, error) &&
              fp_machine_from_options(&machine, options, error) &&
              (!options->calibrate || fp_calibrate(&machine, options, progress, user, error));
  return done ? fp_machine_json(&machine, error) : NULL;
}

char *fp_describe_machine(const fp_options *options, fp_error *error)
{
  return fp_describe_machine_with_progress(options, NULL, NULL, error);
}
