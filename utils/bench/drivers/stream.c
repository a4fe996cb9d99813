/* Streams through memory until it is ended, or its parent is. It closes its output once its pages
 * exist. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STREAM_BYTES = 256 << 20, LINE_BYTES = 64 };

static void sweep(volatile char *bytes)
{
  for (size_t i = 0; i < STREAM_BYTES; i += LINE_BYTES)
    bytes[i]++;
}

int main(void)
{
  pid_t parent = getppid();
  char *bytes = calloc(STREAM_BYTES, 1);
  if (!bytes)
    return 1;
  sweep(bytes);
  fclose(stdout);
  while (getppid() == parent)
    sweep(bytes);
  free(bytes);
  return 0;
}
