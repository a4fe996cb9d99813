#include "command.h"
#include "progress.h"

#include <stddef.h>

static const char *const options[] = {MACHINE_OPTIONS, "calibrate", "duration", "threads", NULL};

static void show_calibration(double share, void *shown)
{
  *(bool *)shown = true;
  show_share(share, "calibrating");
}

static char *run(const fp_files *files, const fp_options *given, fp_error *error)
{
  (void)files;
  bool shown = false;
  char *text = fp_describe_machine_with_progress(given, show_calibration, &shown, error);
  if (shown)
    clear_progress();
  return text;
}

const command machine_command = {
    .name = "machine",
    .summary = "describe a machine's caches and speeds as JSON, for --machine",
    .description = "Writes a description of this machine, or of the one that the options give.\n"
                   "Edit it if you like, and pass it to any command or pass with --machine.\n"
                   "With --calibrate it holds measured speeds too, from which analyze predicts\n"
                   "time. Calibrate while the machine is otherwise idle.\n",
    .options = options,
    .run = run,
};
