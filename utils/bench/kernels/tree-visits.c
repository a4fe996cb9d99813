/* Searches of a binary tree whose nodes are allocated one by one.
 *
 * profiler: 100000
 */
#include "../drivers/program.h"

typedef struct node {
  uint32_t key, visits;
  struct node *children[2];
} node;

static double run(long n, int rounds)
{
  node *root = calloc(1, sizeof *root);
  root->key = n / 2;
  for (int search = 0; search < 6 * n * rounds; search++) {
    uint32_t key = below(n);
    node *at = root;
    while (at->key != key) {
      node **next = &at->children[key > at->key];
      if (!*next) {
        *next = calloc(1, sizeof **next);
        (*next)->key = key;
      }
      at = *next;
    }
    at->visits++;
  }
  return root->visits;
}
