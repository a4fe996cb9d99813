#include "model/regimes/distances.h"

#include "model/regimes/regimes.h"
#include "model/regimes/rows.h"
#include "model/regimes/trim.h"
#include "model/reuse/origins.h"
#include "model/reuse/sizes.h"
#include "region/bind.h"
#include "support/budget.h"

#include <math.h>
#include <string.h>

enum { OPERATIONS = 3000000, WORK_FOR_REGIMES = 2000000, WORK_FOR_ROWS = 1000000 };
enum { WORK_FOR_OTHER_CASES = 1200000, LEAST_OTHER_CASE = 24, FARTHEST_OTHER_CASE = 1 << 24 };

static void find_regimes(fp_reuse_distances *distances, fp_distance_model *model)
{
  const fp_region *region = distances->region;
  fp_terms *lines = FP_NEW_ARRAY(&distances->arena, fp_terms, region->arrays.count);
  fp_terms all = {0};
  for (size_t a = 0; lines && a < region->arrays.count; a++) {
    lines[a] = fp_region_lines(model, region->arrays.items[a]);
    all = fp_terms_add(model->arena, all, 1, lines[a]);
  }
  /* Tiles that the code does not clip are taken to be full, and there may be none. */
  if (!lines || model->scratch.failed || (!all.count && fp_region_has_symbolic_step(region)))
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

/* What does not depend on the values of the sizes. */
typedef struct {
  fp_arena arena;
  fp_compiled_nest nest;
  isl_set *sizes;
  int64_t work_left; /* for regimes */
} shared_work;

/* Clear the model either way. */
static bool find_for_region(fp_reuse_distances *distances, shared_work *shared,
                            fp_distance_model *model)
{
  if (!fp_distance_model_init(model, &shared->nest, distances->region, shared->sizes,
                              distances->line, &shared->arena))
    return false;
  distances->scales = model->scales;
  for (unsigned p = 0; p < model->scales.count; p++)
    distances->scales.names[p] = fp_arena_printf(&distances->arena, "%s", model->scales.names[p]);
  begin_work(model, shared->work_left);
  find_regimes(distances, model);
  shared->work_left = model->chamber.work_left;
  return true;
}

static fp_reuse_distances *find_beyond(fp_reuse_distances *own, shared_work *shared,
                                       unsigned variable, double value)
{
  fp_reuse_distances *other = FP_NEW(&own->arena, fp_reuse_distances);
  fp_region *view = FP_NEW(&own->arena, fp_region);
  fp_parameter *sizes = FP_NEW_ARRAY(&own->arena, fp_parameter, own->scales.count);
  if (own->arena.failed || shared->work_left < WORK_FOR_REGIMES - WORK_FOR_OTHER_CASES)
    return NULL;
  *view = *own->region;
  view->parameters.items = memcpy(sizes, view->parameters.items, own->scales.count * sizeof *sizes);
  sizes[variable].value += (int64_t)(value - own->scales.known.at[variable]);
  *other = (fp_reuse_distances){.region = view, .line = own->line, .capacity = own->capacity};
  fp_distance_model model;
  find_for_region(other, shared, &model);
  fp_distance_model_clear(&model);
  return other;
}

/* Cliffs lie far from the known sizes, and so may lie in another case. */
static void find_boundaries(fp_reuse_distances *distances, shared_work *shared,
                            const fp_chamber *chamber)
{
  const fp_scales *scales = &distances->scales;
  double largest = 0;
  for (unsigned p = 0; p < scales->count; p++) {
    if (isnan(scales->known.at[p]))
      return;
    largest = fmax(largest, scales->usual.at[p]);
  }
  for (unsigned p = 0; p < scales->count && distances->regimes.count; p++) {
    double low = scales->usual.at[p] - (chamber->variables[p].room_below / scales->magnification);
    double high = scales->usual.at[p] + (chamber->variables[p].room_above / scales->magnification);
    if (scales->of[p] != FP_SCALE_LARGE && !fp_is_tile_size(distances->region, p))
      continue;
    if (scales->usual.at[p] < FP_LEAST_SIZE && scales->of[p] == FP_SCALE_LARGE)
      high = fmin(high, FP_LEAST_SIZE);
    if (low > LEAST_OTHER_CASE)
      distances->boundaries[p][false] =
          (fp_case_boundary){low, find_beyond(distances, shared, p, ceil(0.7 * low))};
    if (high < FARTHEST_OTHER_CASE)
      distances->boundaries[p][true] = (fp_case_boundary){
          high, find_beyond(distances, shared, p, (4 * ceil(fmax(high, largest))) + 1)};
  }
}

/* Return the region with strides for its symbolic steps, or NULL if one of them has no value. */
static fp_region *with_known_steps(const fp_region *region, shared_work *shared)
{
  fp_parameter values[FP_MAX_FORMULA_SIZES] = {0};
  for (unsigned p = 0; p < region->parameters.count; p++)
    if (fp_is_tile_size(region, p))
      values[p] = region->parameters.items[p];
  fp_region *strided = fp_region_bind(region, values, &(fp_error){0});
  if (!strided || fp_region_has_symbolic_step(strided)) {
    fp_region_free(strided);
    return NULL;
  }
  isl_set_free(shared->sizes);
  shared->sizes = isl_set_intersect(fp_assumed_sizes(strided), isl_set_copy(strided->context));
  return strided;
}

/* Name the loops, references and arrays of "region", not those of a copy. */
static void refer_to(fp_reuse_distances *distances, const fp_region *region)
{
  for (size_t i = 1; i < distances->regimes.count; i++) {
    fp_regime *regime = &distances->regimes.items[i];
    regime->loop = regime->loop ? region->loops.items[regime->loop->index] : NULL;
    regime->from = region->references.items[regime->from->index];
    regime->to = region->references.items[regime->to->index];
    for (size_t a = 0; a < regime->arrays.count; a++)
      regime->arrays.items[a] = region->arrays.items[regime->arrays.items[a]->index];
  }
  for (unsigned p = 0; p < distances->scales.count; p++)
    for (int is_above = 0; is_above <= 1; is_above++)
      if (distances->boundaries[p][is_above].beyond)
        refer_to(distances->boundaries[p][is_above].beyond, region);
}

void fp_find_reuse_distances(fp_reuse_distances *distances, const fp_reuse_analysis *analysis,
                             const fp_machine *machine)
{
  const fp_region *region = analysis->region;
  *distances = (fp_reuse_distances){
      .region = region, .line = machine->caches[0].line, .capacity = machine->caches[0].bytes};
  if (!machine->cache_count || !region->references.count ||
      region->parameters.count > FP_MAX_FORMULA_SIZES)
    return;
  shared_work shared = {.sizes = isl_set_copy(analysis->sizes), .work_left = WORK_FOR_REGIMES};
  fp_distance_model model = {0};
  fp_budget budget = fp_budget_begin(region->isl, OPERATIONS);
  if (!fp_steps_make_tiles(region))
    distances->region = distances->strided = with_known_steps(region, &shared);
  if (distances->region && fp_nest_compile(&shared.nest, distances->region, &shared.arena) &&
      find_for_region(distances, &shared, &model)) {
    find_boundaries(distances, &shared, &model.chamber);
    begin_work(&model, WORK_FOR_ROWS);
    fp_find_row_distances(distances, &model, analysis);
  }
  fp_budget_end(budget);
  isl_set_free(shared.sizes);
  distances->region = distances->region ? distances->region : region;
  refer_to(distances, region);
  fp_distance_model_clear(&model);
  fp_arena_clear(&shared.arena);
  if (distances->arena.failed) {
    fp_reuse_distances_clear(distances);
    distances->region = region;
  }
}
