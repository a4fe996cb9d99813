/* Prints the CPU seconds of one call of a kernel, and a checksum of the result.
 *
 * usage: once ARGUMENT... PACKED WARMING-CALLS */
#include "arguments.h"

kernel_function kernel;
__attribute__((weak)) kernel_function prepare;

int main(int count, char **words)
{
  char **rest = read_arguments(count, words, 2);
  allocate_arrays(atoi(rest[0]));
  fill_arrays();
  if (prepare)
    prepare(ARGUMENTS);
  for (int calls = atoi(rest[1]); calls > 0; calls--)
    kernel(ARGUMENTS);
  double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  kernel(ARGUMENTS);
  double seconds = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
  printf("%.9f %016llx\n", seconds, checksum());
  return 0;
}
