// More threads or processes than there are lanes, and a thread that stops between two accesses.
// DEFINE: %{field} = footprint report %t.profile --format json | python3 %S/Inputs/field.py
// RUN: footprint cc -O1 %s -o %t

// Children that nobody waits for give up their lanes.
// RUN: footprint profile --cache L1=4K:2 -o %t.profile -- %t zombies
// RUN: %{field} "r['lost_threads']" "r['accesses']" | grep -x '0 1201'

// Threads that come faster than they can be measured wait their turn.
// RUN: footprint profile --cache L1=4K:2 -o %t.profile -- %t brief
// RUN: %{field} "r['lost_threads']" "r['accesses']" | grep -x '0 300001'

// Only the first thread without a lane waits for one.
// RUN: timeout 60 footprint profile --cache L1=4K:2 -o %t.profile -- %t parked
// RUN: %{field} "r['lost_threads']" "r['caches'][0]['exact']" | grep -x '89 False'

// Accesses are counted a run ahead, and these are not all made.
// RUN: not --crash footprint profile --mode sampled -o %t.profile -- %t crash
// RUN: %{field} "r['mode']" "r['accesses']" | grep -x 'exact 2'

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int data[2];
sem_t started;

static void *park(void *unused)
{
  sem_post(&started);
  pause();
  return unused;
}

static void *pass(void *unused)
{
  for (int i = 0; i < 200; i++)
    (void)data[0];
  sem_post(&started);
  return unused;
}

int main(int argc, char **argv)
{
  const char *kind = argv[1];
  for (int i = 0; i < 600 && strcmp(kind, "zombies") == 0; i++)
    if (fork() == 0)
      _exit(data[0] + data[1]);
  while (wait(NULL) > 0)
    ;
  sem_init(&started, 0, 0);
  for (int i = 0; i < 600 && strcmp(kind, "parked") == 0; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, park, NULL) || sem_wait(&started))
      return 1;
  }
  for (int i = 0; i < 1500 && strcmp(kind, "brief") == 0; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, pass, NULL) || pthread_detach(thread))
      return 1;
  }
  for (int i = 0; i < 1500 && strcmp(kind, "brief") == 0; i++)
    sem_wait(&started);
  if (strcmp(kind, "crash") == 0) {
    *(volatile int *)(intptr_t)argc = 1;
    data[0] = data[1];
  }
}
