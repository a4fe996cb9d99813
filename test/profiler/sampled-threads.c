// With threads, sampled counts are within their errors of a full run's, whatever is shared.
// RUN: footprint cc -O2 -pthread %s -o %t
// RUN: for pattern in hot neighbours late queue apart; do for mode in exact sampled; do \
// RUN:   footprint profile --cache L1=32K:8 --cache L2=1M:16 --mode $mode -o %t.$mode -- %t $pattern && \
// RUN:   footprint report %t.$mode --format json > %t.$mode.json || exit 1; done; \
// RUN:   python3 %S/Inputs/within.py %t.exact.json %t.sampled.json || exit 1; done

// Threads that share nothing get a narrow bound.
// RUN: python3 %S/Inputs/field.py "r['caches'][1]['error'] < r['accesses'] / 50" < %t.sampled.json | grep -x True
// RUN: footprint report %t.sampled | grep 'sampling changes how threads interleave'

// Without bounds, as the first release wrote it, nothing can be said.
// RUN: sed 's/,"invalidation_bounds":true//' %t.sampled > %t.old
// RUN: footprint report %t.old | grep 'no bound on invalidations'
// RUN: footprint report %t.old | grep 'L2 1 MiB.* ?  *?$'
// RUN: footprint report %t.old --format json \
// RUN:   | python3 %S/Inputs/field.py "r['caches'][1]['write_backs_error'] >= r['accesses']" | grep -x True

#include <pthread.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 200
#endif
enum { STEPS = 16384 };

_Alignas(64) volatile long slots[2][STEPS];
pthread_barrier_t barrier;
const char *pattern;

static void play(long me, int round)
{
  if (strcmp(pattern, "hot") == 0)
    for (int i = 0; i < STEPS; i++)
      __atomic_fetch_add(&slots[0][0], 1, __ATOMIC_RELAXED);
  else if (strcmp(pattern, "neighbours") == 0)
    for (int i = 0; i < STEPS / 2; i++)
      slots[0][me]++;
  else if (strcmp(pattern, "late") == 0 && round == ROUNDS - 9)
    for (int i = 0; i < 4 * STEPS; i++)
      slots[0][me] = i;
  else if (strcmp(pattern, "queue") == 0 && me)
    for (int i = 0; i < STEPS; i++)
      slots[round % 2][i] = i;
  else if (strcmp(pattern, "queue") == 0)
    for (int i = 0; i < STEPS; i++)
      (void)slots[1 - round % 2][i];
  else
    for (int i = 0; i < STEPS; i++)
      slots[me][i] = i;
}

static void *work(void *me)
{
  for (int round = 0; round < ROUNDS; round++) {
    play((long)me, round);
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

int main(int argc, char **argv)
{
  pattern = argv[argc - 1];
  pthread_t second;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&second, NULL, work, (void *)1);
  work(NULL);
  return pthread_join(second, NULL);
}
