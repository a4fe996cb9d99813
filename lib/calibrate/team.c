#include "calibrate/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SEPARATION = 256, PATIENT_SPINS = 1 << 20, STACK_BYTES = 1 << 20 };

typedef enum { WAITING, STARTED, CANCELLED } gate;

struct fp_team {
  fp_team_job *job;
  void *data;
  _Atomic gate gate;
  alignas(SEPARATION) atomic_uint arrived;
  alignas(SEPARATION) atomic_uint generation;
};

typedef struct {
  fp_teammate member;
  pthread_t thread;
} worker;

double fp_now(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

void fp_team_wait(const fp_teammate *member)
{
  struct fp_team *team = member->team;
  if (member->size == 1)
    return;
  unsigned generation = atomic_load(&team->generation);
  if (atomic_fetch_add(&team->arrived, 1) + 1 == member->size) {
    atomic_store(&team->arrived, 0);
    atomic_store(&team->generation, generation + 1);
  }
  for (unsigned long spins = 0; atomic_load(&team->generation) == generation; spins++)
    if (spins > PATIENT_SPINS)
      sched_yield();
}

/* No job starts until all threads have, or some would wait for ever. */
static void *work(void *data)
{
  const fp_teammate *member = data;
  while (atomic_load(&member->team->gate) == WAITING)
    sched_yield();
  if (atomic_load(&member->team->gate) == STARTED)
    member->team->job(member, member->team->data);
  return NULL;
}

/* Return 0, or the cause of failure. */
static int start(worker *self, unsigned processor)
{
  pthread_attr_t attributes;
  size_t bytes = CPU_ALLOC_SIZE(processor + 1);
  int cause = pthread_attr_init(&attributes);
  if (cause)
    return cause;
  cpu_set_t *set = calloc(1, bytes);
  if (set) {
    CPU_SET_S(processor, bytes, set);
    pthread_attr_setaffinity_np(&attributes, bytes, set);
  }
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  cause = pthread_create(&self->thread, &attributes, work, &self->member);
  pthread_attr_destroy(&attributes);
  free(set);
  return cause;
}

bool fp_run_team(const unsigned *processors, unsigned size, fp_team_job *job, void *data,
                 fp_error *error)
{
  struct fp_team team = {.job = job, .data = data};
  worker *workers = calloc(size, sizeof *workers);
  if (!workers)
    return fp_fail_memory(error);
  unsigned started = 0;
  int cause = 0;
  while (started < size && !cause) {
    workers[started].member = (fp_teammate){started, size, &team};
    cause = start(&workers[started], processors[started]);
    started += !cause;
  }
  atomic_store(&team.gate, cause ? CANCELLED : STARTED);
  for (unsigned i = 0; i < started; i++)
    pthread_join(workers[i].thread, NULL);
  free(workers);
  return !cause || fp_fail(error, FP_BAD_INPUT, "cannot start a thread on processor %u: %s",
                           processors[started], strerror(cause));
}
