/* A merge sort, which has reuses at every distance. */
#include "common.h"

enum { COUNT = 500000 };

static void sort(double *keys, double *spare, int count)
{
  if (count < 2)
    return;
  int half = count / 2;
  sort(keys, spare, half);
  sort(keys + half, spare + half, count - half);
  for (int left = 0, right = half, next = 0; next < count; next++)
    spare[next] =
        right == count || (left < half && keys[left] <= keys[right]) ? keys[left++] : keys[right++];
  for (int i = 0; i < count; i++)
    keys[i] = spare[i];
}

static double work(int rounds)
{
  double *keys = filled(COUNT), *spare = filled(COUNT);
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < COUNT; i++)
      keys[i] = below(COUNT);
    sort(keys, spare, COUNT);
  }
  return keys[below(COUNT)];
}
