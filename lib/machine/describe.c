/* Options change a base: the machine that they name, the host, a default for the target, or no
 * caches at all. */
#include "machine/describe.h"

#include "machine/file.h"
#include "machine/host.h"
#include "machine/levels.h"
#include "machine/presets.h"
#include "machine/target.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool gives_data_cache(const fp_options *options)
{
  for (size_t i = 0; i < options->caches.count; i++)
    if (!options->caches.items[i].is_tlb)
      return true;
  return false;
}

/* A "line" of 0 changes nothing. */
static void change_lines(fp_machine *machine, int64_t line)
{
  for (unsigned i = 0; line && i < machine->cache_count; i++) {
    fp_cache *cache = &machine->caches[i];
    if (cache->ways * cache->line == cache->bytes)
      cache->ways = 0;
    cache->line = line;
  }
}

static bool describe_host(fp_machine *machine, int64_t line, fp_error *error)
{
  snprintf(machine->name, sizeof machine->name, "host");
  if (!fp_host_caches(machine, line, error))
    return false;
  if (!machine->cache_count) {
    fp_machine_preset(machine, fp_default_preset(NULL));
    change_lines(machine, line);
  }
  fp_host_vectors(machine);
  return true;
}

/* The caches are yet to be added. */
static void describe_custom(fp_machine *machine, const char *triple)
{
  fp_machine target = {0};
  if (fp_is_cross_target(triple))
    fp_machine_preset(&target, fp_default_preset(triple));
  else
    fp_host_vectors(&target);
  *machine = (fp_machine){.name = "custom",
                          .vector_bytes = target.vector_bytes,
                          .vector_registers = target.vector_registers};
}

static bool describe_base(fp_machine *machine, const fp_options *options, const char *triple,
                          fp_error *error)
{
  const char *name = options->machine;
  if (!name && gives_data_cache(options)) {
    describe_custom(machine, triple);
    return true;
  }
  if (!name && fp_is_cross_target(triple))
    name = fp_default_preset(triple);
  if (!name || strcasecmp(name, "host") == 0)
    return describe_host(machine, options->line, error);
  if (!fp_machine_preset(machine, name) && !fp_machine_read(machine, name, error))
    return false;
  change_lines(machine, options->line);
  return true;
}

static bool replace_level(fp_machine *machine, fp_cache *old, const fp_cache_option *given,
                          fp_error *error)
{
  bool is_tlb = old >= machine->caches + machine->cache_count;
  if (is_tlb != given->is_tlb)
    return fp_fail(error, FP_BAD_USAGE, "%s is a %s of machine '%s': change it with --%s",
                   old->name, is_tlb ? "TLB" : "data cache", machine->name,
                   is_tlb ? "tlb" : "cache");
  old->bytes = given->bytes;
  old->ways = given->ways;
  old->reserved_ways = 0;
  old->line = given->line ? given->line : old->line;
  return true;
}

/* Beside a named machine, a new cache goes where its size puts it. */
static bool set_level(fp_machine *machine, const fp_cache_option *given, const fp_options *options,
                      int64_t line, fp_error *error)
{
  fp_cache *old = fp_find_level(machine, given->name);
  if (old)
    return replace_level(machine, old, given, error);
  unsigned place = machine->cache_count;
  while (options->machine && place > 0 && machine->caches[place - 1].bytes > given->bytes)
    place--;
  fp_cache level = {.bytes = given->bytes,
                    .line = given->line ? given->line : line,
                    .ways = given->ways,
                    .sharers = 1};
  return fp_add_level(machine, given->name, level, given->is_tlb, place, error);
}

/* A report must not pass changed levels off as the named machine's. */
static void mark_changed(fp_machine *machine)
{
  static const char mark[] = " (changed)";
  size_t length = strlen(machine->name);
  if (!strstr(machine->name, mark) && length + sizeof mark <= sizeof machine->name)
    memcpy(machine->name + length, mark, sizeof mark);
}

bool fp_machine_for_target(fp_machine *machine, const fp_options *options, const char *triple,
                           fp_error *error)
{
  *machine = (fp_machine){0};
  if (!describe_base(machine, options, triple, error))
    return false;
  int64_t line = options->line ? options->line : FP_DEFAULT_LINE;
  if (machine->cache_count)
    line = machine->caches[0].line;
  if (options->machine && (options->caches.count || options->line || options->latencies.count))
    mark_changed(machine);
  for (size_t i = 0; i < options->caches.count; i++)
    if (!set_level(machine, &options->caches.items[i], options, line, error))
      return false;
  for (size_t i = 0; i < options->latencies.count; i++)
    if (!fp_set_latency(machine, &options->latencies.items[i], error))
      return false;
  machine->align = options->align ? options->align : machine->caches[0].line;
  /* Measurements hold only for the caches that they were taken on. */
  if (gives_data_cache(options) || options->line)
    machine->calibration.team_count = machine->calibration.probe_count = 0;
  return fp_finish_levels(machine, error);
}

bool fp_machine_from_options(fp_machine *machine, const fp_options *options, fp_error *error)
{
  return fp_machine_for_target(machine, options, NULL, error);
}
