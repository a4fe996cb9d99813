/* Irregular: an unbalanced binary search tree.
 *
 * extrapolate: 4000 8000 16000 128000
 */
#include "../drivers/program.h"

typedef struct node {
  uint64_t key;
  struct node *children[2];
} node;

static node **find(node **link, uint64_t key)
{
  while (*link && (*link)->key != key)
    link = &(*link)->children[key > (*link)->key];
  return link;
}

static double run(long n, int rounds)
{
  node *root = NULL;
  for (long i = 0; i < n; i++) {
    node *added = zeroed(1, sizeof *added);
    added->key = noise(i);
    *find(&root, noise(i)) = added;
  }
  long found = 0;
  for (long i = 0; i < 2 * n * rounds; i++)
    found += *find(&root, noise(noise(~i) % (2 * n))) != NULL;
  return found;
}
