#include "model/misses/miss_report.h"

#include "region/bind.h"

#include <math.h>
#include <string.h>

enum { TYPICAL_MEMORY_LATENCY = 200 };

static const char *missing_sizes(const fp_region *region, fp_arena *arena)
{
  const char *hint = "they need the sizes: give";
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin == FP_VALUE_UNKNOWN)
      hint = fp_arena_printf(arena, "%s --param %s=VALUE", hint, region->parameters.items[i].name);
  return hint;
}

/* A report has already said where its region is. */
static const char *without_position(const fp_region *region, const fp_error *error, fp_arena *arena)
{
  const char *position = fp_arena_printf(arena, "%s:%u:%u: ", region->file, region->position.line,
                                         region->position.column);
  size_t length = strncmp(error->message, position, strlen(position)) == 0 ? strlen(position) : 0;
  return fp_arena_printf(arena, "%s", error->message + length);
}

fp_miss_report fp_miss_report_make(const fp_region *region, const fp_machine *machine,
                                   fp_arena *arena)
{
  fp_miss_report report = {.region = region, .machine = machine};
  if (fp_region_unknown_parameter(region)) {
    report.obstacle = missing_sizes(region, arena);
    return report;
  }
  fp_error error = {0};
  fp_region *bound = fp_region_bind(region, region->parameters.items, &error);
  report.prediction = bound ? fp_predict(bound, machine, arena, &error) : NULL;
  report.obstacle = report.prediction ? NULL : without_position(region, &error, arena);
  fp_region_free(bound);
  return report;
}

static double latency_of(const fp_machine *machine, unsigned level)
{
  static const double typical[] = {4, 14, 50};
  if (level == machine->cache_count)
    return machine->memory_latency > 0 ? machine->memory_latency : TYPICAL_MEMORY_LATENCY;
  if (machine->caches[level].latency > 0)
    return machine->caches[level].latency;
  return typical[level < FP_LENGTH(typical) ? level : FP_LENGTH(typical) - 1];
}

double fp_miss_penalty(const fp_machine *machine, unsigned level)
{
  return fmax(0, latency_of(machine, level + 1) - latency_of(machine, level));
}

double fp_cost_cycles(const fp_prediction *prediction, const fp_machine *machine)
{
  double cycles = (double)prediction->accesses;
  for (unsigned level = 0; level < machine->cache_count; level++)
    cycles += (double)prediction->caches[level].total.misses * fp_miss_penalty(machine, level);
  return cycles;
}

double fp_avoidable_share(const fp_prediction *prediction, const fp_machine *machine)
{
  double cycles = 0;
  for (unsigned level = 0; level < machine->cache_count; level++) {
    const fp_counts *total = &prediction->caches[level].total;
    cycles +=
        fmax(0, (double)(total->misses - total->compulsory)) * fp_miss_penalty(machine, level);
  }
  return cycles / fmax(1, fp_cost_cycles(prediction, machine));
}

unsigned fp_costliest_level(const fp_miss_report *misses)
{
  unsigned worst = 0;
  double most = 0;
  for (unsigned level = 0; level < misses->machine->cache_count; level++) {
    double cycles = (double)misses->prediction->caches[level].total.misses *
                    fp_miss_penalty(misses->machine, level);
    worst = cycles > most ? level : worst;
    most = fmax(most, cycles);
  }
  return worst;
}
