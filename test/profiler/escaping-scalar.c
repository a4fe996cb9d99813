// A scalar on one thread's stack has its name when another thread reaches it.
// RUN: for level in 0 2; do footprint cc -O$level -pthread %s -o %t && footprint profile -o %t.profile -- %t && \
// RUN:   footprint report %t.profile --format json | python3 %S/Inputs/field.py \
// RUN:     "[(a['name'], a['accesses']) for a in r['caches'][0]['arrays'] if a['accesses']]" \
// RUN:   | grep -xF "[('tally', 200)]" || exit 1; done
#include <pthread.h>

static void *count(void *where)
{
  for (int i = 0; i < 100; i++)
    *(long *)where += i;
  return NULL;
}

int main(void)
{
  long tally = 0;
  pthread_t other;
  pthread_create(&other, NULL, count, &tally);
  pthread_join(other, NULL);
  return tally != 4950;
}
