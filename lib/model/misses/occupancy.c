/* At worst the fullest sets of all arrays coincide. Contiguous data spreads evenly over the sets,
 * and the rows of a stencil keep their distances as it moves. */
#include "model/misses/occupancy.h"

#include <string.h>

enum { MAX_COUNTED_SETS = 1024 };

/* The blocks of one line a set that it takes to cover the runs. */
static int64_t count_blocks(const fp_line_run *begin, const fp_line_run *end, int64_t sets)
{
  int64_t blocks = 0;
  int64_t covered = -1;
  for (const fp_line_run *run = begin; run < end; run++) {
    int64_t first = run->first > covered ? run->first : covered + 1;
    int64_t more = run->last < first ? 0 : ((run->last - first) / sets) + 1;
    blocks += more;
    covered = first + (more * sets) - 1;
  }
  return blocks;
}

static int64_t count_fullest_set(const fp_line_run *begin, const fp_line_run *end, int64_t sets)
{
  int changes[MAX_COUNTED_SETS];
  memset(changes, 0, sets * sizeof *changes);
  int64_t lines = 0;
  for (const fp_line_run *run = begin; run < end; run++) {
    lines += ((run->last + 1) / sets) - (run->first / sets);
    changes[run->first % sets]--;
    changes[(run->last + 1) % sets]++;
  }
  int64_t most = 0;
  for (int64_t set = 0; set < sets; set++) {
    lines -= changes[set];
    most = lines > most ? lines : most;
  }
  return most;
}

/* Do the loop's references to the array differ only by constants? */
static bool moves_as_one(const fp_compiled_nest *nest, const fp_nest_loop *loop, unsigned array)
{
  unsigned first = loop->first_of_array[array];
  for (unsigned r = first; r < loop->end; r = nest->references[r].next_of_array)
    if (nest->references[r].leader != nest->references[first].leader)
      return false;
  return true;
}

bool fp_may_overflow(const fp_memory *memory, const fp_nest_loop *loop, const fp_outline *outline,
                     const fp_cache *cache)
{
  int64_t sets = fp_cache_sets(cache);
  int64_t lines = 0;
  size_t arrays = memory->nest->region->arrays.count;
  const fp_line_run *end = outline->runs;
  for (unsigned a = 0; a < arrays && lines <= cache->ways; a++) {
    const fp_line_run *begin = end;
    while (end < outline->runs + outline->count &&
           (a + 1 == arrays || end->first << memory->line_bits < memory->places[a].end))
      end++;
    int64_t blocks = count_blocks(begin, end, sets);
    bool can_count = end - begin > 1 && blocks > 1 && sets <= MAX_COUNTED_SETS &&
                     moves_as_one(memory->nest, loop, a);
    lines += can_count ? count_fullest_set(begin, end, sets) : blocks;
  }
  return lines > cache->ways;
}
