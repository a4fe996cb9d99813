#include "profile/measure/ranges.h"

bool fp_ranges_reserve(fp_ranges *ranges, uint32_t needed)
{
  if (ranges->count + needed <= ranges->capacity)
    return true;
  /* Merge from the newest, in place. A range's distance never shrinks, so the bound lasts. */
  double slack = ranges->error / (1 - ranges->error);
  uint32_t first = ranges->count;
  uint32_t after = 0;
  for (uint32_t range = ranges->count; range-- > 0;) {
    uint32_t size = ranges->sizes[range];
    if (!size)
      continue;
    if (first < ranges->count && ranges->sizes[first] + size - 1 <= slack * (after + 1)) {
      ranges->sizes[first] += size;
      continue;
    }
    after += first < ranges->count ? ranges->sizes[first] : 0;
    first--;
    ranges->ends[first] = ranges->ends[range];
    ranges->sizes[first] = size;
  }

  fp_ranges fresh = {.error = ranges->error, .count = ranges->count - first};
  fresh.merged = fresh.count;
  fresh.capacity = 4 * (fresh.count + needed);
  fresh.ends = FP_NEW_ARRAY(&fresh.arena, uint64_t, fresh.capacity);
  fresh.sizes = FP_NEW_ARRAY(&fresh.arena, uint32_t, fresh.capacity);
  fresh.later = FP_NEW_ARRAY(&fresh.arena, uint32_t, fresh.capacity);
  fresh.removed = FP_NEW_ARRAY(&fresh.arena, uint32_t, fresh.capacity + 1);
  if (fresh.arena.failed) {
    fp_arena_clear(&fresh.arena);
    return false;
  }
  after = 0;
  for (uint32_t range = fresh.count; range-- > 0; after += fresh.sizes[range]) {
    fresh.ends[range] = ranges->ends[first + range];
    fresh.sizes[range] = ranges->sizes[first + range];
    fresh.later[range] = after;
  }
  fp_arena_clear(&ranges->arena);
  *ranges = fresh;
  return true;
}

/* Most reuses are short, so the search gallops back from the newest range. */
static uint32_t find(const fp_ranges *ranges, uint64_t time)
{
  uint32_t span = 8;
  while (span < ranges->count && ranges->ends[ranges->count - span] > time)
    span *= 8;
  span = span < ranges->count ? span : ranges->count;
  const uint64_t *low = &ranges->ends[ranges->count - span];
  for (; span > 1; span -= span / 2)
    low += low[(span / 2) - 1] < time ? span / 2 : 0;
  return low - ranges->ends;
}

uint32_t fp_ranges_take(fp_ranges *ranges, uint64_t time)
{
  uint32_t range = find(ranges, time);
  uint32_t unmerged = ranges->count - (range < ranges->merged ? ranges->merged : range + 1);
  uint32_t distance = 1 + ranges->later[range] + unmerged;
  uint32_t place = ranges->capacity - range;
  for (uint32_t node = place - 1; node; node &= node - 1)
    distance -= ranges->removed[node];
  for (uint32_t node = place; node <= ranges->capacity; node += node & -node)
    ranges->removed[node]++;
  ranges->sizes[range]--;
  return distance;
}

void fp_ranges_push(fp_ranges *ranges, uint64_t time)
{
  ranges->ends[ranges->count] = time;
  ranges->sizes[ranges->count++] = 1;
}
