/* An LRU set of few ways holds the newest lines of one of more ways. So each sector is run with all
 * the ways, and the depth at which a line is found says in which splits it hits. */
#include "simulate/sectors.h"

#include "simulate/lines.h"

static const double max_accesses = 1e10;
static const double max_bytes = 1 << 30;

typedef struct {
  uint64_t *tags;
  int64_t depths[FP_MAX_SECTOR_WAYS + 1];
} sector;

typedef struct {
  uint32_t sets;
  int64_t ways;
  const fp_sector_trial *trials;
  size_t count;
  sector *sectors;  /* two a trial */
  uint64_t *newest; /* of each set, in either sector */
} simulator;

static void run_access(uint32_t line, unsigned array, void *user)
{
  const simulator *s = user;
  uint32_t set = line % s->sets;
  uint64_t tag = line + UINT64_C(1);
  if (s->newest[set] == tag) /* it hits in every split, and changes nothing */
    return;
  s->newest[set] = tag;
  for (size_t t = 0; t < s->count; t++) {
    sector *own = &s->sectors[(2 * t) + (s->trials[t].arrays >> (array < 63 ? array : 63) & 1)];
    own->depths[fp_touch_set(own->tags + (set * s->ways), s->ways, tag)]++;
  }
}

static void add_misses(const simulator *s, const sector *sectors, fp_sector_trial *trial)
{
  for (int64_t ways = 0; ways <= s->ways; ways++)
    for (int64_t depth = 0; depth <= s->ways; depth++)
      trial->misses[ways] += (depth >= s->ways - ways ? sectors[0].depths[depth] : 0) +
                             (depth >= ways ? sectors[1].depths[depth] : 0);
}

bool fp_simulate_sectors(const fp_region *region, const fp_cache *cache, int64_t align,
                         fp_sector_trial *trials, size_t count, fp_error *error)
{
  if (2.0 * sizeof(uint64_t) * (double)count * (double)fp_cache_lines(cache) > max_bytes)
    return fp_fail(error, FP_BAD_INPUT, "simulating %zu divisions of %s would take over 1 GiB",
                   count, cache->name);
  fp_arena arena = {0};
  simulator s = {fp_cache_sets(cache),
                 cache->ways,
                 trials,
                 count,
                 FP_NEW_ARRAY(&arena, sector, 2 * count),
                 FP_NEW_ARRAY(&arena, uint64_t, fp_cache_sets(cache))};
  for (size_t i = 0; i < 2 * count && !arena.failed; i++)
    s.sectors[i].tags = FP_NEW_ARRAY(&arena, uint64_t, fp_cache_lines(cache));
  fp_line_trace trace = {cache, align, max_accesses, run_access, &s};
  bool done = !arena.failed && fp_trace_lines(region, &trace, error);
  for (size_t t = 0; done && t < count; t++)
    add_misses(&s, &s.sectors[2 * t], &trials[t]);
  fp_arena_clear(&arena);
  return done || fp_fail_memory(error);
}
