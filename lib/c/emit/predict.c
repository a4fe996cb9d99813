/* The misses before and after a plan. */
#include "c/emit/printer.h"

#include "model/misses/miss_report.h"
#include "model/misses/predict.h"
#include "optimize/loops/plan_region.h"

static const fp_prediction *predict_plan(const fp_region *region, const fp_plan *plan,
                                         const fp_machine *machine, fp_arena *arena,
                                         fp_error *error)
{
  fp_region *planned = fp_plan_as_region(region, plan, error);
  const fp_prediction *prediction =
      planned ? fp_predict_roughly(planned, machine, arena, error) : NULL;
  fp_region_free(planned);
  return prediction;
}

static const char *misses_text(fp_arena *arena, const fp_counts *counts)
{
  const char *misses = fp_count_text(arena, counts->misses);
  return counts->is_exact ? misses
                          : fp_arena_printf(arena, "%s (+/- %s)", misses,
                                            fp_count_text(arena, counts->miss_error));
}

/* What the last cache fetches and writes back. */
static const char *traffic_text(fp_arena *arena, const fp_prediction *prediction,
                                const fp_machine *machine)
{
  size_t last = machine->cache_count - 1;
  const fp_counts *counts = &prediction->caches[last].total;
  double lines = (double)(counts->misses + counts->write_backs);
  return fp_arena_printf(arena, "%s%s",
                         counts->is_exact && !counts->write_back_error ? "" : "about ",
                         fp_bytes_text(arena, lines * (double)machine->caches[last].line));
}

static const fp_predicted *totals(fp_arena *arena, const fp_prediction *prediction,
                                  const fp_machine *machine)
{
  fp_predicted *all = FP_NEW_ARRAY(arena, fp_predicted, machine->cache_count);
  for (size_t i = 0; all && i < machine->cache_count; i++) {
    const fp_counts *counts = &prediction->caches[i].total;
    all[i] =
        (fp_predicted){(double)counts->misses, counts->is_exact ? 0 : (double)counts->miss_error};
  }
  return all;
}

const char *fp_compare_misses(const fp_region *region, const fp_plan *plan,
                              const fp_machine *machine, fp_arena *arena, fp_finding *finding)
{
  fp_miss_report before = fp_miss_report_make(region, machine, arena);
  if (!before.prediction) {
    finding->note = fp_arena_printf(arena, "misses are not predicted: %s", before.obstacle);
    return fp_arena_printf(arena, "  %s\n", finding->note);
  }
  fp_error error = {0};
  const fp_prediction *after = predict_plan(region, plan, machine, arena, &error);
  const char *text = "  predicted misses";
  for (size_t i = 0; i < region->parameters.count; i++)
    text = fp_arena_printf(
        arena, "%s%s %s = %lld%s", text, i ? "," : " at", region->parameters.items[i].name,
        (long long)region->parameters.items[i].value,
        region->parameters.items[i].origin == FP_VALUE_EXTENT ? " (a guess)" : "");
  text = fp_arena_printf(arena, "%s:\n", text);
  for (size_t i = 0; i < machine->cache_count; i++)
    text = fp_arena_printf(
        arena, "%s    %s: %s before%s\n", text, machine->caches[i].name,
        misses_text(arena, &before.prediction->caches[i].total),
        after ? fp_arena_printf(arena, ", %s after", misses_text(arena, &after->caches[i].total))
              : "");
  if (!after) {
    finding->note = fp_arena_printf(arena, "not predicted after: %s", error.message);
  } else if (machine->cache_count) {
    finding->before = totals(arena, before.prediction, machine);
    finding->after = totals(arena, after, machine);
    finding->note = fp_arena_printf(arena, "memory traffic: %s before, %s after",
                                    traffic_text(arena, before.prediction, machine),
                                    traffic_text(arena, after, machine));
  }
  return finding->note ? fp_arena_printf(arena, "%s    %s\n", text, finding->note) : text;
}
