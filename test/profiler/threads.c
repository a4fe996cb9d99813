// Threads that write to one line invalidate each other, but not across a barrier or a join.
// DEFINE: %{sharing} = footprint report %t.profile --format json | python3 %S/Inputs/field.py
// RUN: footprint cc -O2 -pthread %s -o %t
// RUN: footprint profile --cache L1=32K:8 -o %t.profile -- %t near
// RUN: %{sharing} "r['caches'][0]['false_sharing'] > 1000" | grep -x True
// RUN: footprint report %t.profile | FileCheck %s
// CHECK: {{[Ff]}}alse sharing{{.*}}counters
// RUN: footprint profile --cache L1=32K:8 -o %t.profile -- %t far
// RUN: %{sharing} "r['caches'][0]['false_sharing']" "r['caches'][0]['true_sharing']" | grep -x '0 0'

// In turns, each of the 32 lines changes hands 2 * 100 - 1 times, the first of them a first touch.
// RUN: footprint profile --cache L1=32K:8 -o %t.profile -- %t turns
// RUN: %{sharing} "r['caches'][0]['false_sharing']" "r['caches'][0]['true_sharing']" | grep -x '0 6336'

#include <pthread.h>
#include <string.h>

_Alignas(64) volatile long counters[256];
pthread_barrier_t barrier;
const char *layout;

static void *work(void *is_second)
{
  int place = !is_second ? 0 : strcmp(layout, "near") == 0 ? 1 : 8;
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 500000 && strcmp(layout, "turns") != 0; i++)
    counters[place]++;
  for (int turn = 0; turn < 200 && strcmp(layout, "turns") == 0; turn++) {
    for (int i = 0; i < 256 && turn % 2 == !is_second; i++)
      counters[i] = turn;
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

int main(int argc, char **argv)
{
  layout = argv[argc - 1];
  pthread_t second;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&second, NULL, work, &second);
  work(NULL);
  return pthread_join(second, NULL);
}
