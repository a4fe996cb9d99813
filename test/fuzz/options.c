/* Each line is a setting, "name" or "name=value". Those that are accepted then describe a machine.
 */
#include "fuzz.h"
#include "machine/describe.h"
#include "machine/presets.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  fp_options options = {0};
  char *text = strndup((const char *)data, size);
  for (char *rest = text; rest;) {
    fp_error error = {0};
    is_accepted(fp_options_parse(&options, strsep(&rest, "\n"), &error), &error);
  }
  free(text);
  /* Any other name would be opened as a file, and asking the host is slow. */
  fp_machine machine;
  if (!options.machine || !fp_machine_preset(&machine, options.machine))
    options.machine = "a64fx";
  fp_error error = {0};
  if (is_accepted(fp_machine_from_options(&machine, &options, &error), &error))
    require_usable(&machine);
  fp_options_clear(&options);
  return 0;
}
