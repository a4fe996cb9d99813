#include "support/watchdog.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum { TICK = 100000000, SECOND = 1000000000 };

static const size_t MOST_GROWTH = (size_t)2 << 30;

struct fp_watchdog {
  isl_ctx *isl;
  pthread_t thread;
  sem_t stop;
  clockid_t clock; /* of the watched thread, so that a busy machine does not matter */
  double deadline;
  fp_watchdog_verdict verdict;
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
      self->verdict = FP_OUT_OF_TIME;
    else if (bytes > first + MOST_GROWTH)
      self->verdict = FP_OUT_OF_MEMORY;
  }
  if (self->verdict)
    isl_ctx_abort(self->isl);
  return NULL;
}

fp_watchdog *fp_watchdog_start(isl_ctx *isl, double seconds)
{
  fp_watchdog *self = calloc(1, sizeof *self);
  if (!self || pthread_getcpuclockid(pthread_self(), &self->clock) != 0) {
    free(self);
    return NULL;
  }
  self->isl = isl;
  self->deadline = seconds_on(self->clock) + seconds;
  sem_init(&self->stop, 0, 0);
  if (pthread_create(&self->thread, NULL, watch, self) == 0)
    return self;
  sem_destroy(&self->stop);
  free(self);
  return NULL;
}

fp_watchdog_verdict fp_watchdog_stop(fp_watchdog *watchdog)
{
  if (!watchdog)
    return FP_WITHIN_LIMITS;
  sem_post(&watchdog->stop);
  pthread_join(watchdog->thread, NULL);
  sem_destroy(&watchdog->stop);
  fp_watchdog_verdict verdict = watchdog->verdict;
  if (verdict) {
    isl_ctx_resume(watchdog->isl);
    isl_ctx_reset_error(watchdog->isl);
  }
  free(watchdog);
  return verdict;
}
