#include "machine/host.h"

#include <hwloc.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Every run of the compiler pays for this, so ask for cores and caches only. hwloc's x86
 * backend would visit every processor, and a cpuset would hide some of them. */
static bool load_topology(hwloc_topology_t topology)
{
  const unsigned long flags = HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
                              HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS |
                              HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                              HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
  const enum hwloc_type_filter_e keep = HWLOC_TYPE_FILTER_KEEP_ALL;
  return hwloc_topology_set_flags(topology, flags) == 0 &&
         hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
         hwloc_topology_set_cache_types_filter(topology, keep) == 0 &&
         hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
         hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, keep) == 0 &&
         hwloc_topology_load(topology) == 0;
}

/* Linux does not say. Of the levels, only the third is the same whichever core answers. */
static bool has_inclusive_third_level(void)
{
#ifdef __x86_64__
  static const unsigned leaves[] = {4, 0x8000001D}; /* Intel's and AMD's */
  unsigned kind = 0, shape = 0, sets = 0, traits = 0;
  for (size_t i = 0; i < FP_LENGTH(leaves); i++)
    for (unsigned cache = 0;
         cache < FP_MAX_CACHES &&
         __get_cpuid_count(leaves[i], cache, &kind, &shape, &sets, &traits) && (kind & 0x1F);
         cache++)
      if ((kind >> 5 & 7) == 3)
        return traits & 2;
#endif
  return false;
}

/* Linux does not say. Only AMD's answer here, and only theirs are larger than is typical. From Zen
 * 5 on they count in 32s, by a flag that hypervisors hide. */
static int64_t last_tlb_entries(void)
{
#ifdef __x86_64__
  unsigned large = 0, small = 0, second_cache = 0, third_cache = 0;
  __get_cpuid(0x80000006, &large, &small, &second_cache, &third_cache);
  int64_t count = small >> 16 & 0xFFF;
  return count < 256 ? 32 * count : count < 2048 ? 0 /* a hypervisor's default */ : count;
#else
  return 0;
#endif
}

/* A cache of unknown ways counts as fully associative, and a partial set is dropped. */
static fp_cache describe_cache(hwloc_topology_t topology, hwloc_obj_t object, int64_t line)
{
  const struct hwloc_cache_attr_s *reported = &object->attr->cache;
  const char *inclusive = hwloc_obj_get_info_by_name(object, "Inclusive");
  int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, object->cpuset, HWLOC_OBJ_CORE);
  int64_t own_line = reported->linesize ? reported->linesize : FP_DEFAULT_LINE;
  fp_cache cache = {.line = line ? line : own_line,
                    .sharers = cores > 0 ? cores : 1,
                    .is_inclusive = inclusive && strcmp(inclusive, "1") == 0};
  snprintf(cache.name, sizeof cache.name, "L%u", reported->depth);
  int64_t lines = (int64_t)reported->size / cache.line;
  int64_t ways = reported->associativity;
  cache.ways = ways > 0 && ways < lines ? ways : lines;
  cache.bytes = lines ? (lines - lines % cache.ways) * cache.line : 0;
  return cache;
}

static void set_caches(fp_machine *machine, hwloc_topology_t topology, hwloc_obj_t unit,
                       int64_t line)
{
  int64_t inner_bytes = 0;
  machine->cache_count = 0;
  for (hwloc_obj_t object = unit; object && machine->cache_count < FP_MAX_CACHES;
       object = object->parent) {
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

static hwloc_obj_t cache_above(hwloc_obj_t object)
{
  do
    object = object->parent;
  while (object && !(hwloc_obj_type_is_dcache(object->type) && object->attr->cache.size));
  return object;
}

/* From the first level outwards, because small cores often share a larger second one. */
static bool has_larger_caches(hwloc_obj_t unit, hwloc_obj_t other)
{
  do {
    unit = cache_above(unit);
    other = cache_above(other);
  } while (unit && other && unit->attr->cache.size == other->attr->cache.size);
  return unit && (!other || unit->attr->cache.size > other->attr->cache.size);
}

static hwloc_obj_t first_unit(hwloc_topology_t topology)
{
  return hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
}

static hwloc_obj_t largest_unit(hwloc_topology_t topology)
{
  hwloc_obj_t largest = first_unit(topology);
  for (hwloc_obj_t unit = largest; unit; unit = unit->next_cousin)
    largest = has_larger_caches(unit, largest) ? unit : largest;
  return largest;
}

bool fp_host_caches(fp_machine *machine, int64_t line, fp_error *error)
{
  hwloc_topology_t topology;
  if (hwloc_topology_init(&topology) != 0)
    return fp_fail_memory(error);
  hwloc_obj_t unit = load_topology(topology) ? largest_unit(topology) : NULL;
  bool has_caches = unit && cache_above(unit);
  set_caches(machine, topology, unit, line);
  if (machine->cache_count >= 3 && hwloc_topology_is_thissystem(topology)) {
    machine->caches[2].is_inclusive = has_inclusive_third_level();
    machine->tlb_entries = last_tlb_entries();
  }
  hwloc_topology_destroy(topology);
  return machine->cache_count > 0 || !has_caches ||
         fp_fail(error, FP_BAD_INPUT,
                 "this machine reports no data cache that holds a line of that size: describe "
                 "one, as in --cache L1=32K:8");
}

unsigned fp_host_cores(unsigned *processors, unsigned most)
{
  cpu_set_t allowed[16];
  hwloc_topology_t topology;
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0 || hwloc_topology_init(&topology) != 0)
    return 0;
  unsigned count = 0;
  hwloc_obj_t taken = NULL;
  hwloc_obj_t largest = load_topology(topology) ? largest_unit(topology) : NULL;
  for (int takes_small = 0; largest && takes_small <= 1; takes_small++)
    for (hwloc_obj_t unit = first_unit(topology); unit && count < most; unit = unit->next_cousin) {
      hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
      if (has_larger_caches(largest, unit) == takes_small &&
          CPU_ISSET_S(unit->os_index, sizeof allowed, allowed) && (!core || core != taken)) {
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
