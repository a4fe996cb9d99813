#include "optimize/loops/defend.h"

#include "support/number.h"

#include <math.h>

static bool is_shared(const fp_cache *cache)
{
  return cache->sharers > 1;
}

fp_machine fp_defended_machine(const fp_machine *machine, const fp_options *options)
{
  fp_machine defended = *machine;
  if (options->defensiveness <= 1 || !machine->cache_count)
    return defended;
  defended.defensiveness = options->defensiveness;
  /* --cache does not say which levels are shared, and a virtual machine may hide it. */
  fp_cache *last = &defended.caches[machine->cache_count - 1];
  last->sharers = is_shared(last) ? last->sharers : 2;
  for (unsigned level = 0; level < machine->cache_count; level++) {
    fp_cache *cache = &defended.caches[level];
    /* What an inner cache holds is not fetched again, however little room there is outside it. */
    double least = (double)(level ? cache[-1].bytes : cache->line);
    if (is_shared(cache))
      cache->bytes = (int64_t)fmax(least, (double)cache->bytes / options->defensiveness);
  }
  return defended;
}

void fp_explain_defence(fp_text *text, const fp_machine *machine, fp_arena *arena)
{
  if (machine->defensiveness <= 1)
    return;
  fp_text_printf(text, "with defensiveness %g", machine->defensiveness);
  for (unsigned level = 0; level < machine->cache_count; level++) {
    const fp_cache *cache = &machine->caches[level];
    if (is_shared(cache))
      fp_text_printf(text, ", counted on %s of the shared %s%s",
                     fp_bytes_text(arena, (double)cache->bytes), cache->name,
                     cache->is_inclusive ? " and on inclusion victims" : "");
  }
  fp_text_printf(text, "; ");
}
