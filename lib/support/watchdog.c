#include "support/watchdog.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

/* A sanitized build is slower, and should reach the same results. */
#ifdef FP_SANITIZED
enum { DEFAULT_SECONDS = 25 };
#else
enum { DEFAULT_SECONDS = 5 };
#endif

enum { MOST_GROWTH = 512 << 20, TICK = 100000000, SECOND = 1000000000 };

/* The limit grows by this share for each further nest, up to this factor. */
static const double SHARE_A_NEST = 0.2, MOST_SHARES = 3;

struct fp_watchdog {
  isl_ctx *isl;
  pthread_t thread;
  sem_t stop;
  clockid_t clock; /* of the watched thread, so that a busy machine does not matter */
  double deadline;
  const char *verdict;
};

static double seconds_on(clockid_t clock)
{
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + ((double)now.tv_nsec / SECOND);
}

static size_t bytes_in_use(void)
{
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static bool is_stopped_within_a_tick(fp_watchdog *self)
{
  struct timespec end = {0};
  clock_gettime(CLOCK_MONOTONIC, &end);
  end.tv_sec += (end.tv_nsec + TICK) / SECOND;
  end.tv_nsec = (end.tv_nsec + TICK) % SECOND;
  return sem_clockwait(&self->stop, CLOCK_MONOTONIC, &end) == 0;
}

/* Measuring the heap walks it, so that waits for the first tick, which most stages never reach. */
static void *watch(void *data)
{
  fp_watchdog *self = data;
  size_t first = 0;
  while (!self->verdict && !is_stopped_within_a_tick(self)) {
    size_t bytes = bytes_in_use();
    first = first ? first : bytes;
    if (seconds_on(self->clock) > self->deadline)
      self->verdict = "it takes more time than the limit allows";
    else if (bytes > first + MOST_GROWTH)
      self->verdict = "it takes more memory than the limit allows";
  }
  if (self->verdict)
    isl_ctx_abort(self->isl);
  return NULL;
}

double fp_time_limit(const fp_options *options)
{
  return options->time_limit > 0 ? options->time_limit : DEFAULT_SECONDS;
}

fp_watchdog *fp_watchdog_start(isl_ctx *isl, const fp_options *options, size_t nests)
{
  fp_watchdog *self = isinf(options->time_limit) ? NULL : calloc(1, sizeof *self);
  if (!self || pthread_getcpuclockid(pthread_self(), &self->clock) != 0) {
    free(self);
    return NULL;
  }
  double shares = 1 + (SHARE_A_NEST * (double)(nests ? nests - 1 : 0));
  self->isl = isl;
  self->deadline = seconds_on(self->clock) + (fp_time_limit(options) * fmin(shares, MOST_SHARES));
  sem_init(&self->stop, 0, 0);
  if (pthread_create(&self->thread, NULL, watch, self) == 0)
    return self;
  sem_destroy(&self->stop);
  free(self);
  return NULL;
}

const char *fp_watchdog_stop(fp_watchdog *watchdog)
{
  if (!watchdog)
    return NULL;
  sem_post(&watchdog->stop);
  pthread_join(watchdog->thread, NULL);
  sem_destroy(&watchdog->stop);
  const char *verdict = watchdog->verdict;
  if (verdict) {
    isl_ctx_resume(watchdog->isl);
    isl_ctx_reset_error(watchdog->isl);
  }
  free(watchdog);
  return verdict;
}
