#include "report/misses.h"

#include "region/bind.h"

static const char *missing_sizes(const fp_region *region, fp_arena *arena)
{
  const char *hint = "they need the sizes: give";
  for (size_t i = 0; i < region->parameters.count; i++)
    if (region->parameters.items[i].origin == FP_VALUE_UNKNOWN)
      hint = fp_arena_printf(arena, "%s --param %s=VALUE", hint, region->parameters.items[i].name);
  return hint;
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
  report.obstacle = report.prediction ? NULL : fp_arena_printf(arena, "%s", error.message);
  fp_region_free(bound);
  return report;
}
