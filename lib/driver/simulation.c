#include "driver/simulation.h"

#include "region/bind.h"
#include "report/simulation.h"

#include <stdlib.h>

fp_skipped fp_skip_for_sizes(fp_arena *arena, const fp_region *region, const char *purpose)
{
  const char *names = "";
  const char *hint = "give";
  for (size_t i = 0; i < region->parameters.count; i++) {
    const fp_parameter *parameter = &region->parameters.items[i];
    if (parameter->origin != FP_VALUE_UNKNOWN)
      continue;
    names = fp_arena_printf(arena, "%s%s%s", names, *names ? ", " : "", parameter->name);
    hint = fp_arena_printf(arena, "%s --param %s=VALUE", hint, parameter->name);
  }
  return (fp_skipped){region->function, region->file, region->position,
                      fp_arena_printf(arena, "%s needs a value for %s", purpose, names), hint};
}

/* Every refusal comes here, before the first region takes any time. */
static bool choose_regions(fp_simulation_report *r, const fp_unit *unit, fp_error *error)
{
  for (size_t i = 0; i < unit->regions.count; i++) {
    const fp_region *region = unit->regions.items[i];
    if (fp_region_unknown_parameter(region)) {
      if (!FP_PUSH(&r->arena, r->skipped, fp_skip_for_sizes(&r->arena, region, "simulation")))
        return false;
      continue;
    }
    fp_region *bound = fp_region_bind(region, region->parameters.items, error);
    if (!bound || !fp_can_simulate(bound, r->machine, error) ||
        !FP_PUSH(&r->arena, r->regions, (fp_simulated_region){region, bound, NULL})) {
      fp_region_free(bound);
      return false;
    }
  }
  if (!r->regions.count && r->skipped.count) {
    const fp_skipped *first = r->skipped.items;
    return fp_fail(error, FP_BAD_INPUT, "%s:%u:%u: in '%s', %s: %s", first->file,
                   first->position.line, first->position.column, first->function, first->reason,
                   first->hint);
  }
  for (size_t i = 0; i < unit->skipped.count; i++)
    (void)FP_PUSH(&r->arena, r->skipped, unit->skipped.items[i]);
  return true;
}

char *fp_report_simulation(const fp_unit *unit, const fp_machine *machine,
                           const fp_options *options, fp_error *error)
{
  fp_simulation_report r = {.machine = machine};
  bool done = choose_regions(&r, unit, error);
  for (size_t i = 0; i < r.regions.count; i++) {
    fp_simulated_region *next = &r.regions.items[i];
    next->result = done ? fp_simulate(next->bound, machine, &r.arena, error) : NULL;
    done = next->result != NULL;
    fp_region_free(next->bound);
  }
  char *text = NULL;
  if (done)
    text =
        options->format == FP_FORMAT_JSON ? fp_simulation_as_json(&r) : fp_simulation_as_text(&r);
  if (!text || r.arena.failed) {
    free(text);
    text = NULL;
    fp_fail_memory(error); /* unless a cause was given */
  }
  fp_arena_clear(&r.arena);
  return text;
}
