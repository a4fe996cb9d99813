/* The cost model's traffic against the model of misses, on random orders of random nests. Only
 * their traffic is counted, so the orders need not be legal. */
#include "c/source/source.h"
#include "model/misses/predict.h"
#include "optimize/loops/attempt.h"
#include "optimize/loops/estimate.h"
#include "optimize/loops/plan_region.h"
#include "optimize/loops/schedule.h"
#include "random_nest.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>

enum { PLANS = 60 };

/* No way is longer than a page: beyond that, only a simulation knows the sets. */
static const fp_machine machine = {
    .caches = {{.name = "L1", .bytes = 32 << 10, .line = 64, .ways = 8},
               {.name = "L2", .bytes = 256 << 10, .line = 64, .ways = 64}},
    .cache_count = 2,
    .level_count = 2,
    .align = 64,
    .vector_bytes = 32,
    .vector_registers = 16};

static unsigned below(uint64_t *state, unsigned count)
{
  *state = (*state * 6364136223846793005U) + 1442695040888963407U;
  return (unsigned)(*state >> 33) % count;
}

static fp_variant random_variant(const fp_band *band, uint64_t *state)
{
  fp_variant variant = fp_variant_original(band);
  variant.is_tiled = below(state, 3);
  for (unsigned d = 0; d < band->depth; d++) {
    unsigned other = below(state, d + 1), loop = variant.order[other];
    variant.order[other] = variant.order[d];
    variant.order[d] = loop;
  }
  if (!below(state, 3))
    variant.jams[variant.order[0]] = 2 << below(state, 2);
  for (unsigned d = 0; d < band->depth; d++)
    variant.tiles[d] = (int64_t)4 * (2 + below(state, 4U << below(state, 5)));
  return variant;
}

typedef struct {
  unsigned close, all;
} tally;

/* A level that holds the data counts nothing, as the estimate is of a warm run. */
static void compare(const fp_region *region, const fp_step *step, uint64_t seed, tally *plans)
{
  fp_plan *plan = calloc(1, sizeof *plan);
  assert_non_null(plan);
  plan->schedule = fp_step_schedule(step, plan);
  fp_error error = {0};
  fp_region *planned = fp_plan_as_region(region, plan, &error);
  const fp_prediction *oracle =
      planned ? fp_predict(planned, &machine, &plan->arena, &error) : NULL;
  fp_cost cost = fp_estimate_step(step, 0).cost;
  bool is_close = true, is_counted = false;
  for (unsigned level = 0; oracle && level < machine.cache_count; level++) {
    double misses = (double)oracle->caches[level].total.misses;
    if (cost.bytes < 1.5 * (double)machine.caches[level].bytes)
      continue;
    is_counted = true;
    if (fabs(cost.traffic.misses[level] - misses) <= 0.15 * misses)
      continue;
    is_close = false;
    print_message("seed %lu, L%u: %.0f, not %.0f\n", (unsigned long)seed, level + 1,
                  cost.traffic.misses[level], misses);
  }
  plans->all += is_counted;
  plans->close += is_counted && is_close;
  fp_region_free(planned);
  fp_plan_free(plan);
}

static void try_plan(const fp_region *region, uint64_t seed, tally *plans)
{
  uint64_t state = seed;
  for (size_t i = 0; i < region->parameters.count; i++) {
    region->parameters.items[i].origin = FP_VALUE_GIVEN;
    region->parameters.items[i].value = 150 + below(&state, 900);
  }
  const fp_cost_model model = fp_cost_model_of(&machine);
  fp_attempt attempt = {.nest = {.region = region, .machine = &machine, .model = &model}};
  fp_planned_nest *nest = &attempt.nest;
  for (size_t i = 0; i < region->statements.count; i++)
    FP_PUSH(&nest->arena, nest->statements, region->statements.items[i]);
  fp_attempts_shape((fp_attempts){&attempt, 1});
  assert_null(fp_attempt_measure(&attempt));
  fp_step step = fp_source_step(nest, nest->statements, 0);
  fp_variant variant;
  if (region->loops.count > 1 && region->loops.count == region->statements.items[0]->depth &&
      region->loops.count == region->statements.items[region->statements.count - 1]->depth) {
    const fp_band *band = fp_band_new(nest, nest->statements, 0);
    variant = random_variant(band, &state);
    step = (fp_step){FP_STEP_BAND, nest, .band = band, .variant = &variant};
  }
  compare(region, &step, seed, plans);
  fp_arena_clear(&nest->arena);
}

static void nine_plans_in_ten_are_close(void **state)
{
  (void)state;
  const char *factor = getenv("FOOTPRINT_SEEDS");
  unsigned wanted = PLANS * (factor ? (unsigned)strtoul(factor, NULL, 10) : 1);
  tally plans = {0};
  isl_ctx *isl = fp_isl_context_new();
  for (uint64_t seed = 0; plans.all < wanted; seed++) {
    char *text = random_nest_kernel(seed, NEST_DEEP | NEST_SHIFTED | NEST_TRANSPOSED | NEST_TYPES |
                                              NEST_DOWNWARD | (seed % 4 ? 0 : NEST_IMPERFECT));
    fp_unit unit = {0};
    bool found = false;
    assert_true(fp_source_read(isl, &(fp_source){.path = "kernel.c", .contents = text},
                               &(fp_options){0}, &unit, &found, &(fp_error){0}));
    if (unit.regions.count == 1 && unit.regions.items[0]->body.count == 1)
      try_plan(unit.regions.items[0], seed, &plans);
    fp_unit_clear(&unit);
    free(text);
  }
  isl_ctx_free(isl);
  print_message("%u of %u plans are within 15%% at each level\n", plans.close, plans.all);
  assert_true(10 * plans.close >= 9 * plans.all);
}

/* Only rows of an unknown length may be a power of two long, not the short vectors in them. */
static void fixed_extents_do_not_conflict(void **state)
{
  (void)state;
  const char *text = "void f(int n, float a[n][n][3]) { for (int i = 0; i < n; i++)"
                     " for (int j = 0; j < n; j++) for (int c = 0; c < 3; c++) a[i][j][c] += 1; }";
  isl_ctx *isl = fp_isl_context_new();
  fp_unit unit = {0};
  bool found = false;
  assert_true(fp_source_read(isl, &(fp_source){.path = "kernel.c", .contents = text},
                             &(fp_options){0}, &unit, &found, &(fp_error){0}));
  const fp_region *region = unit.regions.items[0];
  const fp_cost_model model = fp_cost_model_of(&machine);
  fp_attempt attempt = {.nest = {.region = region, .machine = &machine, .model = &model}};
  fp_planned_nest *nest = &attempt.nest;
  FP_PUSH(&nest->arena, nest->statements, region->statements.items[0]);
  fp_attempts_shape((fp_attempts){&attempt, 1});
  assert_null(fp_attempt_measure(&attempt));
  fp_step step = fp_source_step(nest, nest->statements, 0);
  assert_true(fp_estimate_at_multiples(&step, 4096).cost.traffic.misses[0] <
              1.1 * fp_estimate_step(&step, 0).cost.traffic.misses[0]);
  fp_arena_clear(&nest->arena);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(nine_plans_in_ten_are_close),
                                     cmocka_unit_test(fixed_extents_do_not_conflict)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
