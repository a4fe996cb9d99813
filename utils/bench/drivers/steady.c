/* Calls a kernel of doubles for some seconds, and prints the mean time of a call in each sample.
 *
 * usage: steady ARGUMENT... SECONDS */
#include "arguments.h"

enum { LEAST_SAMPLES = 5, WARMING_CALLS = 3 };
static const double SAMPLE_SECONDS = 1e-4;

kernel_function kernel;

static double call_seconds(long calls)
{
  double start = seconds_on(CLOCK_MONOTONIC);
  for (long i = 0; i < calls; i++)
    kernel(ARGUMENTS);
  return (seconds_on(CLOCK_MONOTONIC) - start) / (double)calls;
}

int main(int count, char **words)
{
  double seconds = atof(*read_arguments(count, words, 1));
  allocate_arrays(true);
  /* Each thread is the first to touch its own part. */
  for (int a = 0; a < ARRAY_COUNT; a++) {
#pragma omp parallel for
    for (size_t i = 0; i < forms[a].bytes / sizeof(double); i++)
      ((double *)arrays[a])[i] = 1 + (0.01 * (double)(i % 7));
  }
  call_seconds(WARMING_CALLS);
  long calls = 1 + (long)(SAMPLE_SECONDS / call_seconds(1));
  double end = seconds_on(CLOCK_MONOTONIC) + seconds;
  for (int sample = 0; sample < LEAST_SAMPLES || seconds_on(CLOCK_MONOTONIC) < end; sample++)
    printf("%g\n", call_seconds(calls));
  return 0;
}
