/* Irregular: an unbalanced binary search tree. Sizes: 4000 8000 16000 -> 128000 */
#include "harness.h"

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

static double run(long n)
{
  node *root = NULL;
  for (long i = 0; i < n; i++) {
    node *added = zeroed(1, sizeof *added);
    added->key = noise(i);
    *find(&root, noise(i)) = added;
  }
  long found = 0;
  for (long i = 0; i < 2 * n; i++)
    found += *find(&root, noise(noise(~i) % (2 * n))) != NULL;
  return found;
}
