#include "machine/host.h"

#include <hwloc.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

/* Every run of the compiler pays for this, so ask for cores and caches only. */
static bool load_topology(hwloc_topology_t topology)
{
  const unsigned long flags = HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
                              HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
  const enum hwloc_type_filter_e keep = HWLOC_TYPE_FILTER_KEEP_ALL;
  return hwloc_topology_set_flags(topology, flags) == 0 &&
         hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
         hwloc_topology_set_cache_types_filter(topology, keep) == 0 &&
         hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
         hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, keep) == 0 &&
         hwloc_topology_load(topology) == 0;
}

/* A cache of unknown ways counts as fully associative, and a partial set is dropped. */
static fp_cache describe_cache(hwloc_topology_t topology, hwloc_obj_t object, int64_t line)
{
  const struct hwloc_cache_attr_s *reported = &object->attr->cache;
  const char *inclusive = hwloc_obj_get_info_by_name(object, "Inclusive");
  int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, object->cpuset, HWLOC_OBJ_CORE);
  fp_cache cache = {.line = line ? line : reported->linesize,
                    .sharers = cores > 0 ? cores : 1,
                    .is_inclusive = inclusive && strcmp(inclusive, "1") == 0};
  snprintf(cache.name, sizeof cache.name, "L%u", reported->depth);
  int64_t lines = cache.line ? (int64_t)reported->size / cache.line : 0;
  int64_t ways = reported->associativity;
  cache.ways = ways > 0 && ways < lines ? ways : lines;
  cache.bytes = lines ? (lines - lines % cache.ways) * cache.line : 0;
  return cache;
}

static void add_caches(fp_machine *machine, hwloc_topology_t topology, int64_t line)
{
  int64_t inner_bytes = 0;
  for (hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
       object && machine->cache_count < FP_MAX_CACHES; object = object->parent) {
    if (!hwloc_obj_type_is_dcache(object->type))
      continue;
    fp_cache cache = describe_cache(topology, object, line);
    if (cache.bytes > inner_bytes) {
      machine->caches[machine->cache_count++] = cache;
      inner_bytes = cache.bytes;
    }
  }
  machine->level_count = machine->cache_count;
}

bool fp_host_caches(fp_machine *machine, int64_t line, fp_error *error)
{
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return fp_fail_memory(error);
  if (load_topology(topology))
    add_caches(machine, topology, line);
  hwloc_topology_destroy(topology);
  return machine->cache_count > 0 ||
         fp_fail(error, FP_BAD_INPUT,
                 "this machine reports no data cache%s: describe one, as in --cache L1=32K:8",
                 line ? " that holds a line of that size" : "");
}

unsigned fp_host_cores(unsigned *processors, unsigned most)
{
  cpu_set_t allowed[16];
  hwloc_topology_t topology;
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0 || hwloc_topology_init(&topology) != 0)
    return 0;
  unsigned count = 0;
  hwloc_obj_t taken = NULL;
  for (hwloc_obj_t unit = load_topology(topology) ? hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0)
                                                  : NULL;
       unit && count < most; unit = unit->next_cousin) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
    if (CPU_ISSET_S(unit->os_index, sizeof allowed, allowed) && (!core || core != taken)) {
      processors[count++] = unit->os_index;
      taken = core;
    }
  }
  hwloc_topology_destroy(topology);
  return count;
}

void fp_host_vectors(fp_machine *machine)
{
#ifdef __x86_64__
  bool has_avx512 = __builtin_cpu_supports("avx512f");
  bool has_avx = __builtin_cpu_supports("avx");
  machine->vector_bytes = has_avx512 ? 64 : has_avx ? 32 : 16;
  machine->vector_registers = has_avx512 ? 32 : 16;
#else
  machine->vector_bytes = 16;
  machine->vector_registers = 32;
#endif
}
