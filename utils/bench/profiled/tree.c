/* Searches of a binary tree whose nodes are allocated one by one. */
#include "common.h"

enum { KEYS = 100000 };

typedef struct node {
  uint32_t key, visits;
  struct node *children[2];
} node;

static double work(int rounds)
{
  node *root = calloc(1, sizeof *root);
  root->key = KEYS / 2;
  for (int search = 0; search < 600000 * rounds; search++) {
    uint32_t key = below(KEYS);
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
