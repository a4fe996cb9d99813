#include "model/misses/balance.h"

#include <math.h>
#include <stdlib.h>

fp_wide fp_traffic_bytes(const fp_prediction *prediction, const fp_machine *machine, unsigned level)
{
  const fp_counts *total = &prediction->caches[level].total;
  return (total->misses + total->write_backs) * machine->caches[level].line;
}

double fp_mean_access_time(const fp_prediction *prediction, const fp_machine *machine)
{
  double cycles = 0;
  double reaching = 1;
  for (unsigned level = 0; level < machine->cache_count; level++) {
    if (machine->caches[level].latency == 0 || prediction->accesses == 0)
      return 0;
    double missing = fmin(reaching, (double)prediction->caches[level].total.misses /
                                        (double)prediction->accesses);
    cycles += (reaching - missing) * machine->caches[level].latency;
    reaching = missing;
  }
  return machine->memory_latency > 0 ? cycles + (reaching * machine->memory_latency) : 0;
}

static int by_misses(const void *first, const void *second, void *user)
{
  const fp_counts *references = user;
  size_t a = *(const size_t *)first;
  size_t b = *(const size_t *)second;
  if (references[a].misses != references[b].misses)
    return references[a].misses > references[b].misses ? -1 : 1;
  return a < b ? -1 : 1;
}

size_t fp_rank_references(const fp_cache_prediction *cache, size_t count, size_t *order)
{
  for (size_t i = 0; i < count; i++)
    order[i] = i;
  qsort_r(order, count, sizeof *order, by_misses, cache->references);
  size_t critical = 0;
  for (fp_wide covered = 0; critical < count && 100 * covered < 95 * cache->total.misses;
       critical++)
    covered += cache->references[order[critical]].misses;
  return critical;
}
