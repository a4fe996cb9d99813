#include "distance/distances.h"

#include "distance/regimes.h"
#include "distance/rows.h"
#include "distance/trim.h"
#include "support/budget.h"

#include <math.h>

enum { OPERATIONS = 3000000, WORK_FOR_REGIMES = 2000000, WORK_FOR_ROWS = 1000000 };

static void find_regimes(fp_reuse_distances *distances, fp_distance_model *model)
{
  const fp_region *region = distances->region;
  fp_terms *lines = FP_NEW_ARRAY(&distances->arena, fp_terms, region->arrays.count);
  fp_terms all = {0};
  for (size_t a = 0; lines && a < region->arrays.count; a++) {
    lines[a] = fp_region_lines(model, region->arrays.items[a]);
    all = fp_terms_add(model->arena, all, 1, lines[a]);
  }
  if (!lines || model->scratch.failed)
    return;
  fp_size_range range = fp_sizes_beyond(distances, (fp_terms){0}, 1);
  for (size_t a = 0; a < region->arrays.count; a++)
    lines[a] = fp_trimmed_lines(distances, lines[a], &range);
  distances->array_lines = lines;
  distances->lines = fp_trimmed_lines(distances, all, &range);
  fp_class_list classes = fp_find_classes(model);
  if (!model->scratch.failed && !model->arena->failed)
    fp_form_regimes(distances, all, &classes);
}

static void begin_work(fp_distance_model *model, int64_t work)
{
  fp_arena_clear(&model->scratch);
  model->chamber.work_left = work;
}

void fp_find_reuse_distances(fp_reuse_distances *distances, const fp_reuse_analysis *analysis,
                             const fp_machine *machine)
{
  const fp_region *region = analysis->region;
  *distances = (fp_reuse_distances){
      .region = region, .line = machine->caches[0].line, .capacity = machine->caches[0].bytes};
  fp_arena arena = {0};
  fp_distance_model model = {0};
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS);
  if (machine->cache_count &&
      fp_distance_model_init(&model, region, analysis->sizes, distances->line, &arena)) {
    distances->scales = model.scales;
    for (unsigned p = 0; p < model.scales.count; p++)
      distances->scales.names[p] = fp_arena_printf(&distances->arena, "%s", model.scales.names[p]);
    begin_work(&model, WORK_FOR_REGIMES);
    find_regimes(distances, &model);
    begin_work(&model, WORK_FOR_ROWS);
    fp_find_row_distances(distances, &model, analysis);
  }
  fp_budget_end(budget);
  fp_arena_clear(&model.scratch);
  fp_arena_clear(&arena);
  if (distances->arena.failed)
    fp_reuse_distances_clear(distances);
}

void fp_reuse_distances_clear(fp_reuse_distances *distances)
{
  fp_arena_clear(&distances->arena);
  *distances = (fp_reuse_distances){.region = distances->region, .line = distances->line};
}

const char *fp_distance_text(const fp_reuse_distances *distances, fp_terms terms, fp_arena *arena)
{
  return fp_terms_text(arena, terms, distances->scales.names);
}

double fp_known_lines(const fp_reuse_distances *distances, fp_terms lines)
{
  double value = round(fp_terms_at(lines, &distances->scales.known));
  return value < 0 ? 0 : value < 0x1p120 ? value : NAN;
}

const fp_cache *fp_cache_holding(const fp_reuse_distances *distances, const fp_machine *machine,
                                 double lines)
{
  for (unsigned c = 0; c < machine->cache_count; c++)
    if (lines * (double)distances->line <= (double)machine->caches[c].bytes)
      return &machine->caches[c];
  return NULL;
}

int fp_regime_at(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  for (size_t i = 1; i < distances->regimes.count; i++) {
    double distance = fp_terms_at(distances->regimes.items[i].distance, sizes);
    if (isnan(distance))
      return -1;
    if (distance <= (double)bytes)
      return (int)i - 1;
  }
  return (int)distances->regimes.count - 1;
}

bool fp_is_rising(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  for (int i = fp_regime_at(distances, sizes, bytes); i > 0; i--) {
    const fp_regime *regime = &distances->regimes.items[i];
    if (regime->short_share * fp_terms_at(regime->distance, sizes) <= (double)bytes)
      return true;
  }
  return false;
}

double fp_regime_misses(const fp_reuse_distances *distances, const fp_values *sizes, int64_t bytes)
{
  int index = fp_regime_at(distances, sizes, bytes);
  double misses = index >= 0 ? fp_terms_at(distances->regimes.items[index].misses, sizes) : NAN;
  for (; index > 0; index--) {
    const fp_regime *regime = &distances->regimes.items[index];
    double held = (double)bytes / fp_terms_at(regime->distance, sizes);
    if (held > regime->short_share)
      misses -= fp_terms_at(regime->rise, sizes) * (held - regime->short_share) /
                (1 - regime->short_share);
  }
  return misses;
}
