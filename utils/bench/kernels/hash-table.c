/* Irregular: counting keys in a chained hash table.
 *
 * extrapolate: 5000 10000 20000 160000
 */
#include "../drivers/program.h"

typedef struct entry {
  uint64_t key, count;
  struct entry *next;
} entry;

static double run(long n, int rounds)
{
  entry **buckets = zeroed(n, sizeof *buckets);
  long distinct = 0;
  for (long i = 0; i < 10 * n * rounds; i++) {
    uint64_t key = noise(i) % n;
    entry **link = &buckets[noise(~key) % n];
    while (*link && (*link)->key != key)
      link = &(*link)->next;
    if (!*link) {
      *link = zeroed(1, sizeof(entry));
      (*link)->key = key;
      distinct++;
    }
    (*link)->count++;
  }
  return distinct;
}
