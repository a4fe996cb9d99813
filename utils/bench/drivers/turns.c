/* Times several builds of one kernel, which take turns on the same arrays.
 *
 * usage: turns ARGUMENT... ROUNDS DRIFTS LIBRARY...
 * For each library it prints the least CPU seconds of a call, and a checksum of one call's result.
 */
#include "arguments.h"

#include <dlfcn.h>

/* The data of a kernel that drifts is restored after so many calls. */
enum { STEADY_CALLS = 32 };
static const double SAMPLE_SECONDS = 5e-3, CASE_SECONDS = 0.3;

typedef struct {
  kernel_function *kernel;
  double least;
  unsigned long long checksum;
} variant;

static bool drifts;

static void sample(variant *self, long calls)
{
  kernel_function *kernel = self->kernel;
  long batch = drifts ? STEADY_CALLS : calls;
  if (drifts)
    restore();
  double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (long left = calls; left > 0; left -= batch) {
    if (left < calls)
      restore();
    for (long i = left < batch ? left : batch; i > 0; i--)
      kernel(ARGUMENTS);
  }
  self->least = fmin(self->least, (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / (double)calls);
}

static long calls_in(const variant *self, double seconds)
{
  return 1 + (long)(seconds / fmax(self->least, 1e-9));
}

static variant load(const char *path)
{
  void *library = dlopen(path, RTLD_NOW);
  variant self = {library ? (kernel_function *)dlsym(library, "kernel") : NULL, INFINITY, 0};
  if (!self.kernel)
    fail(dlerror());
  kernel_function *prepare = (kernel_function *)dlsym(library, "prepare");
  restore();
  if (prepare)
    prepare(ARGUMENTS);
  sample(&self, 1);
  self.checksum = checksum();
  /* The first call was cold, and says little about how many will fill a sample. */
  if (self.least < SAMPLE_SECONDS / 10)
    sample(&self, calls_in(&self, SAMPLE_SECONDS / 10));
  return self;
}

/* Subnormal and infinite numbers have speeds of their own. A spread of the results is enough. */
static void check_numbers(void)
{
  for (int i = 0; i < ARRAY_COUNT; i++) {
    size_t count = forms[i].bytes / (forms[i].type == 'd' ? sizeof(double) : sizeof(float));
    for (size_t at = 0; forms[i].type != 'b' && at < count; at += 1 + count / PERIOD) {
      int class = forms[i].type == 'd' ? fpclassify(((double *)arrays[i])[at])
                                       : fpclassify(((float *)arrays[i])[at]);
      if (class != FP_NORMAL && class != FP_ZERO)
        fail("the data became subnormal or infinite");
    }
  }
}

int main(int count, char **words)
{
  char **rest = read_arguments(count, words, 3), **libraries = rest + 2;
  int rounds = atoi(rest[0]), variant_count = (int)(words + count - libraries);
  variant variants[variant_count];
  drifts = atoi(rest[1]);
  allocate_arrays(false);
  fill_arrays();
  double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + CASE_SECONDS;
  for (int i = 0; i < variant_count; i++)
    variants[i] = load(libraries[i]);
  do
    for (int i = 0; i < variant_count; i++)
      sample(&variants[i], calls_in(&variants[i], SAMPLE_SECONDS));
  while (--rounds > 0 && seconds_on(CLOCK_THREAD_CPUTIME_ID) < end);
  check_numbers();
  for (int i = 0; i < variant_count; i++)
    printf("%g %016llx\n", variants[i].least, variants[i].checksum);
  return 0;
}
