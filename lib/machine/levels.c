#include "machine/levels.h"

#include "support/arena.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

fp_cache *fp_find_level(fp_machine *machine, const char *name)
{
  for (unsigned i = 0; i < machine->level_count; i++)
    if (strcasecmp(machine->caches[i].name, name) == 0)
      return &machine->caches[i];
  return NULL;
}

bool fp_add_level(fp_machine *machine, const char *name, fp_cache level, bool is_tlb,
                  unsigned place, fp_error *error)
{
  const char *kind = is_tlb ? "TLB" : "cache";
  if (machine->level_count == FP_MAX_CACHES)
    return fp_fail(error, FP_BAD_USAGE, "%s %s: there can be at most %d levels, TLBs included",
                   kind, name, FP_MAX_CACHES);
  if (strlen(name) >= sizeof level.name)
    return fp_fail(error, FP_BAD_USAGE, "%s %s: a name can be at most %zu bytes long", kind, name,
                   sizeof level.name - 1);
  if (fp_find_level(machine, name) || strcasecmp(name, "memory") == 0)
    return fp_fail(error, FP_BAD_USAGE, "%s %s: another level has that name", kind, name);
  snprintf(level.name, sizeof level.name, "%s", name);
  for (unsigned i = machine->level_count; !is_tlb && i > place; i--)
    machine->caches[i] = machine->caches[i - 1];
  machine->caches[is_tlb ? machine->level_count : place] = level;
  machine->level_count++;
  machine->cache_count += !is_tlb;
  return true;
}

static bool check_cache(const fp_cache *cache, fp_error *error)
{
  if (cache->bytes < cache->line)
    return fp_fail(error, FP_BAD_USAGE,
                   "cache %s: %" PRId64 " bytes is smaller than a line of %" PRId64 " bytes",
                   cache->name, cache->bytes, cache->line);
  if (cache->bytes % cache->line)
    return fp_fail(error, FP_BAD_USAGE,
                   "cache %s: %" PRId64 " bytes is not a whole number of %" PRId64 "-byte lines",
                   cache->name, cache->bytes, cache->line);
  if (cache->ways && cache->bytes / cache->line % cache->ways)
    return fp_fail(error, FP_BAD_USAGE,
                   "cache %s: %" PRId64 " bytes is not a multiple of %" PRId64 " ways of %" PRId64
                   "-byte lines",
                   cache->name, cache->bytes, cache->ways, cache->line);
  return true;
}

static bool check_tlb(const fp_cache *tlb, fp_error *error)
{
  if (tlb->bytes % tlb->line)
    return fp_fail(error, FP_BAD_USAGE,
                   "TLB %s: %" PRId64 " bytes is not a whole number of %" PRId64 "-byte pages",
                   tlb->name, tlb->bytes, tlb->line);
  if (tlb->ways && tlb->bytes / tlb->line % tlb->ways)
    return fp_fail(error, FP_BAD_USAGE,
                   "TLB %s: %" PRId64 " entries is not a multiple of %" PRId64 " ways", tlb->name,
                   tlb->bytes / tlb->line, tlb->ways);
  return true;
}

bool fp_finish_levels(fp_machine *machine, fp_error *error)
{
  for (unsigned i = 0; i < machine->level_count; i++) {
    fp_cache *level = &machine->caches[i];
    bool is_tlb = i >= machine->cache_count;
    if (!(is_tlb ? check_tlb(level, error) : check_cache(level, error)))
      return false;
    if (i > 0 && !is_tlb && level->bytes <= level[-1].bytes)
      return fp_fail(error, FP_BAD_USAGE,
                     "cache %s is not larger than %s: give the levels from the smallest outwards",
                     level->name, level[-1].name);
    level->ways = level->ways ? level->ways : level->bytes / level->line;
  }
  return true;
}

bool fp_set_latency(fp_machine *machine, const fp_latency_option *given, fp_error *error)
{
  fp_cache *level = fp_find_level(machine, given->name);
  if (level || strcasecmp(given->name, "memory") == 0) {
    *(level ? &level->latency : &machine->memory_latency) = given->cycles;
    return true;
  }
  fp_arena arena = {0};
  const char *known = "";
  for (unsigned i = 0; i < machine->level_count; i++)
    known = fp_arena_printf(&arena, "%s%s, ", known, machine->caches[i].name);
  fp_fail(error, FP_BAD_USAGE, "latency of '%s': no such level (levels: %smemory)", given->name,
          known);
  fp_arena_clear(&arena);
  return false;
}
