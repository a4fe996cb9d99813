/* The input is a machine file. If it is accepted, saving it and reading that changes nothing. */
#include "fuzz.h"
#include "machine/file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Return the machine as it is saved, or NULL if the text is refused. */
static char *saved_again(const void *text, size_t size)
{
  int file = memfd_create("machine", MFD_CLOEXEC);
  REQUIRE(file >= 0 && write(file, text, size) == (ssize_t)size);
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  fp_machine machine = {0};
  fp_error error = {0};
  bool done = is_accepted(fp_machine_read(&machine, path, &error), &error);
  close(file);
  if (!done)
    return NULL;
  require_usable(&machine);
  char *saved = fp_machine_json(&machine, &error);
  REQUIRE(saved);
  return saved;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  char *first = saved_again(data, size);
  char *second = first ? saved_again(first, strlen(first)) : NULL;
  REQUIRE(!first || (second && strcmp(first, second) == 0));
  free(first);
  free(second);
  return 0;
}
