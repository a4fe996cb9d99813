/* Radix sort from the highest bit that differs: buckets soon fit in the cache, and most low bits
 * are never read. */
#include "sort.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 48 };

static void insertion_sort(fp_keyed *items, size_t count)
{
  for (size_t i = 1; i < count; i++) {
    fp_keyed item = items[i];
    size_t j = i;
    for (; j && items[j - 1].key > item.key; j--)
      items[j] = items[j - 1];
    items[j] = item;
  }
}

void fp_sort_keyed(fp_keyed *items, fp_keyed *spare, size_t count)
{
  if (count <= FEW) {
    insertion_sort(items, count);
    return;
  }
  uint64_t differing = 0;
  for (size_t i = 1; i < count; i++)
    differing |= items[i].key ^ items[0].key;
  if (!differing)
    return;
  unsigned shift = 0;
  while (differing >> shift >= DIGITS)
    shift++;

  size_t next[DIGITS + 1] = {0};
  for (size_t i = 0; i < count; i++)
    next[(items[i].key >> shift) % DIGITS + 1]++;
  for (unsigned digit = 1; digit < DIGITS; digit++)
    next[digit] += next[digit - 1];
  for (size_t i = 0; i < count; i++)
    spare[next[(items[i].key >> shift) % DIGITS]++] = items[i];
  memcpy(items, spare, count * sizeof *items);

  size_t start = 0;
  for (unsigned digit = 0; shift && digit < DIGITS; start = next[digit++])
    fp_sort_keyed(items + start, spare, next[digit] - start);
}
