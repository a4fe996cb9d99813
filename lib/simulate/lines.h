/* What the simulators of shared caches have in common: a trace of lines, and one LRU set. */
#ifndef FP_SIMULATE_LINES_H
#define FP_SIMULATE_LINES_H

#include "machine/machine.h"
#include "region/region.h"

typedef struct {
  const fp_cache *cache;
  int64_t align;
  double max_accesses;
  void (*visit)(uint32_t line, unsigned array, void *user);
  void *user;
} fp_line_trace;

/* Visit the line of each access of a region without parameters. */
bool fp_trace_lines(const fp_region *region, const fp_line_trace *trace, fp_error *error);

/* "set" holds tags, the newest first; 0 is an empty way. Put "tag" in front, and return where it
 * was, or "ways" after a miss. */
static inline int64_t fp_touch_set(uint64_t *set, int64_t ways, uint64_t tag)
{
  uint64_t moving = tag;
  for (int64_t way = 0; way < ways; way++) {
    uint64_t found = set[way];
    set[way] = moving;
    if (found == tag)
      return way;
    moving = found;
  }
  return ways;
}

#endif
