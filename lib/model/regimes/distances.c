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
enum { SHORT_ROW_LINES = 10 };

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

/* The known sizes in "ranging" stand for many, and so for all alignments. Clear the model either
 * way. */
static bool find_for_region(fp_reuse_distances *distances, shared_work *shared,
                            fp_distance_model *model, uint32_t ranging)
{
  if (!fp_distance_model_init(model, &shared->nest, distances->region, shared->sizes,
                              distances->line, &shared->arena))
    return false;
  for (unsigned p = 0; p < model->scales.count; p++)
    if (ranging >> p & 1 && model->scales.of[p] == FP_SCALE_LARGE)
      model->chamber.variables[p].grain = 1;
  distances->scales = model->scales;
  for (unsigned p = 0; p < model->scales.count; p++)
    distances->scales.names[p] = fp_arena_printf(&distances->arena, "%s", model->scales.names[p]);
  begin_work(model, shared->work_left);
  find_regimes(distances, model);
  shared->work_left = model->chamber.work_left;
  return true;
}

static void add_case(fp_reuse_distances *own, shared_work *shared, fp_other_case range,
                     double value)
{
  fp_reuse_distances *other = range.distances = FP_NEW(&own->arena, fp_reuse_distances);
  fp_region *view = FP_NEW(&own->arena, fp_region);
  fp_parameter *sizes = FP_NEW_ARRAY(&own->arena, fp_parameter, own->scales.count);
  if (own->arena.failed || shared->work_left < WORK_FOR_REGIMES - WORK_FOR_OTHER_CASES)
    return;
  *view = *own->region;
  view->parameters.items = memcpy(sizes, view->parameters.items, own->scales.count * sizeof *sizes);
  sizes[range.variable].value += (int64_t)(value - own->scales.known.at[range.variable]);
  *other = (fp_reuse_distances){.region = view, .line = own->line, .capacity = own->capacity};
  fp_distance_model model;
  find_for_region(other, shared, &model, UINT32_C(1) << range.variable);
  fp_distance_model_clear(&model);
  if (!other->regimes.count || !FP_PUSH(&own->arena, own->other_cases, range))
    fp_reuse_distances_clear(other);
}

/* Does the size fill rows whose length does not follow it? Once it shrinks, each row then begins
 * and ends with a line of its own. */
static bool fills_fixed_rows(const fp_distance_model *model, unsigned p)
{
  for (size_t a = 0; a < model->region->arrays.count; a++)
    for (unsigned d = 1; d < model->region->arrays.items[a]->rank; d++) {
      const fp_dimension *own = &model->dimensions[a][d];
      double rest = fp_chamber_value(&model->chamber, own->extent) - model->scales.typical.at[p];
      if (own->extent->slopes[p] == 0 && fabs(rest) * own->pitch < 2.0 * (double)model->line)
        return true;
    }
  return false;
}

/* That matters only to a cliff at which rows are short. */
static bool has_cliff_in_short_rows(const fp_reuse_distances *distances, unsigned p)
{
  fp_values values = distances->scales.usual;
  values.at[p] = fmin(values.at[p], SHORT_ROW_LINES * (double)distances->line / sizeof(float));
  for (size_t i = 1; i < distances->regimes.count; i++) {
    fp_terms distance = distances->regimes.items[i].distance;
    if (fp_terms_use(distance, p) && fp_terms_at(distance, &values) > (double)distances->capacity)
      return true;
  }
  return false;
}

/* Cliffs lie far from the known sizes, and so may lie in another case. */
static void find_other_cases(fp_reuse_distances *distances, shared_work *shared,
                             const fp_distance_model *model)
{
  const fp_scales *scales = &distances->scales;
  double largest = 0;
  for (unsigned p = 0; p < scales->count; p++) {
    if (isnan(scales->known.at[p]))
      return;
    largest = fmax(largest, scales->usual.at[p]);
  }
  for (unsigned p = 0; p < scales->count && distances->regimes.count; p++) {
    const fp_chamber_variable *room = &model->chamber.variables[p];
    double usual = scales->usual.at[p];
    double low = usual - (room->room_below / scales->magnification);
    double high = usual + (room->room_above / scales->magnification);
    if (scales->of[p] != FP_SCALE_LARGE && !fp_is_tile_size(distances->region, p))
      continue;
    if (usual < FP_LEAST_SIZE && scales->of[p] == FP_SCALE_LARGE)
      high = fmin(high, FP_LEAST_SIZE);
    if (low > LEAST_OTHER_CASE)
      add_case(distances, shared, (fp_other_case){p, -INFINITY, low, NULL}, ceil(0.7 * low));
    if (high < FARTHEST_OTHER_CASE)
      add_case(distances, shared, (fp_other_case){p, high, INFINITY, NULL},
               (4 * ceil(fmax(high, largest))) + 1);
    low = low > LEAST_OTHER_CASE ? low - 1 : 0;
    double shorter = fmax(ceil(0.7 * usual), low + 2);
    if (shorter > FP_LEAST_SIZE && shorter < usual && fills_fixed_rows(model, p) &&
        has_cliff_in_short_rows(distances, p))
      add_case(distances, shared, (fp_other_case){p, low, usual, NULL}, shorter);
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
  for (size_t i = 0; i < distances->other_cases.count; i++)
    refer_to(distances->other_cases.items[i].distances, region);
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
      find_for_region(distances, &shared, &model, 0)) {
    find_other_cases(distances, &shared, &model);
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
