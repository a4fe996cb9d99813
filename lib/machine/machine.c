#include "machine/machine.h"

#include <math.h>

double fp_cache_share(const fp_machine *machine, unsigned level, unsigned threads)
{
  const fp_cache *cache = &machine->caches[level];
  double share = (double)cache->bytes / fmin(threads, cache->sharers);
  return level ? fmax(share, fp_cache_share(machine, level - 1, threads)) : share;
}

int64_t fp_typical_working_set(const fp_machine *machine, unsigned level, unsigned threads)
{
  if (level == machine->cache_count)
    return 8 * (int64_t)fp_cache_share(machine, level - 1, threads);
  double share = fp_cache_share(machine, level, threads);
  return (int64_t)(level ? sqrt(share * fp_cache_share(machine, level - 1, threads)) : share / 2);
}
