/* A run-time keeps threads, signal handlers and settings, so it is loaded only in a child process.
 */
#include "calibrate/fork_join.h"

#include "calibrate/probes.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLES = 15, REGIONS = 16, PATIENCE_SECONDS = 2, HARD_PAUSE = 2 };

/* GCC's entry point, which LLVM's run-time has too. */
typedef void parallel_region(void (*body)(void *), void *data, unsigned threads, unsigned flags);

typedef struct {
  const unsigned *processors;
  atomic_uint taken;
} seats;

static void take_seat(void *data)
{
  seats *all = data;
  cpu_set_t set[16] = {0};
  CPU_SET_S(all->processors[atomic_fetch_add(&all->taken, 1)], sizeof set, set);
  sched_setaffinity(0, sizeof set, set);
}

/* A loop reads its bounds from the stack of the thread that starts it. */
static void read_bounds(void *data)
{
  (void)*(volatile unsigned *)data;
}

static double time_regions(const unsigned *processors, unsigned threads)
{
  void *library = dlopen("libomp.so.5", RTLD_NOW | RTLD_GLOBAL);
  library = library ? library : dlopen("libgomp.so.1", RTLD_NOW | RTLD_GLOBAL);
  parallel_region *run = library ? (parallel_region *)dlsym(library, "GOMP_parallel") : NULL;
  seats all = {.processors = processors};
  if (run)
    run(take_seat, &all, threads, 0);
  if (!run || atomic_load(&all.taken) != threads)
    return 0;
  double seconds[SAMPLES];
  for (unsigned i = 0; i < SAMPLES; i++) {
    double start = fp_now();
    for (unsigned k = 0; k < REGIONS; k++)
      run(read_bounds, &k, threads, 0);
    seconds[i] = (fp_now() - start) / REGIONS;
  }
  return 1e9 * fp_summarize(seconds, SAMPLES).value;
}

double fp_openmp_fork_join(const unsigned *processors, unsigned threads)
{
  int ends[2];
  double nanoseconds = 0;
  if (pipe2(ends, O_CLOEXEC) != 0)
    return 0;
  pid_t child = fork();
  if (child == 0) {
    signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_SECONDS);
    setenv("KMP_WARNINGS", "0", 1);
    nanoseconds = time_regions(processors, threads);
    /* The run-time removes its file in /dev/shm only when it shuts down. */
    int (*shut_down)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "omp_pause_resource_all");
    bool is_sent = write(ends[1], &nanoseconds, sizeof nanoseconds) == sizeof nanoseconds;
    if (shut_down)
      shut_down(HARD_PAUSE);
    _exit(!is_sent);
  }
  close(ends[1]);
  while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
    continue;
  if (child < 0 || read(ends[0], &nanoseconds, sizeof nanoseconds) != sizeof nanoseconds)
    nanoseconds = 0;
  close(ends[0]);
  return nanoseconds;
}
