/* Recursive merge sort.
 *
 * extrapolate: 7000 14000 28000 224000
 * profiler: 500000
 */
#include "../drivers/program.h"

static void sort(uint64_t *keys, uint64_t *spare, long n)
{
  if (n < 2)
    return;
  long half = n / 2, left = 0, right = half;
  sort(keys, spare, half);
  sort(keys + half, spare + half, n - half);
  for (long i = 0; i < n; i++)
    if (right == n || (left < half && keys[left] <= keys[right]))
      spare[i] = keys[left++];
    else
      spare[i] = keys[right++];
  for (long i = 0; i < n; i++)
    keys[i] = spare[i];
}

static double run(long n, int rounds)
{
  uint64_t *keys = zeroed(n, sizeof *keys), *spare = zeroed(n, sizeof *keys);
  for (int round = 0; round < rounds; round++) {
    for (long i = 0; i < n; i++)
      keys[i] = noise(round * n + i);
    sort(keys, spare, n);
  }
  return keys[n / 2];
}
