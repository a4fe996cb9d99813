/* Sectors and co-runs: the simulators against the plain one, the model against the simulators, and
 * the searches against enumeration. */
#include "c/source/source.h"
#include "model/sharing/pairing.h"
#include "model/sharing/sectors.h"
#include "model/sharing/ways.h"
#include "random_nest.h"
#include "region/bind.h"
#include "simulate/interleave.h"
#include "simulate/sectors.h"
#include "simulate/simulate.h"
#include "support/budget.h"
#include "support/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <math.h>

enum { LINE = 64, SETS = 16, WAYS = 8, PROGRAMS = 6 };

static const fp_cache cache = {"L2", (int64_t)LINE * SETS * WAYS, LINE, WAYS, 1, false, 0, 0};

typedef struct {
  isl_ctx *isl;
  fp_arena arena;
  FP_LIST(fp_region *) regions;
} fixture;

static int set_up(void **state)
{
  static fixture f;
  f = (fixture){.isl = fp_isl_context_new()};
  *state = &f;
  return 0;
}

static int tear_down(void **state)
{
  fixture *f = *state;
  for (size_t i = 0; i < f->regions.count; i++)
    fp_region_free(f->regions.items[i]);
  fp_arena_clear(&f->arena);
  isl_ctx_free(f->isl);
  return 0;
}

/* The first region of "source" (taken). */
static const fp_region *region_of(fixture *f, char *source)
{
  fp_options options = {0};
  fp_error error = {0};
  fp_unit unit = {0};
  assert_true(fp_options_parse(&options, "param=n=83", &error));
  assert_true(fp_options_parse(&options, "param=m=61", &error));
  assert_true(fp_source_read(f->isl, &(fp_source){.path = "nest.c", .contents = source}, &options,
                             &unit, NULL, &error));
  const fp_region *first = unit.regions.items[0];
  fp_region *bound = fp_region_bind(first, first->parameters.items, &error);
  assert_non_null(bound);
  FP_PUSH(&f->arena, f->regions, bound);
  fp_unit_clear(&unit);
  fp_options_clear(&options);
  free(source);
  return bound;
}

static const fp_region *random_region(fixture *f, uint64_t seed)
{
  return region_of(f, random_nest_kernel(seed, NEST_ALL & ~NEST_DEEP));
}

static fp_workload *workload_of(fixture *f, const fp_region *region, bool by_array)
{
  fp_workload *workload = FP_NEW(&f->arena, fp_workload);
  fp_error error = {0};
  *workload = (fp_workload){.rate = 1, .slot_count = region->arrays.count};
  assert_true(fp_sample_set_conflicts(&workload->conflicts, region,
                                      &(fp_conflict_query){&cache, LINE, by_array, 0.03}, &f->arena,
                                      &error));
  return workload;
}

static const fp_simulated_counts *plain_misses(fixture *f, const fp_region *region, int64_t ways)
{
  fp_machine machine = {.caches = {cache}, .cache_count = 1, .level_count = 1, .align = LINE};
  machine.caches[0].ways = ways;
  machine.caches[0].bytes = ways * SETS * LINE;
  return &fp_simulate(region, &machine, &f->arena, &(fp_error){0})->caches[0].total;
}

static void simulators_agree_on_one_program(void **state)
{
  fixture *f = *state;
  for (uint64_t seed = 1; seed <= 6; seed++) {
    const fp_region *region = random_region(f, seed);
    fp_error error = {0};
    fp_sector_trial trials[] = {{.arrays = FP_ALL_SLOTS}, {.arrays = 0}};
    assert_true(fp_simulate_sectors(region, &cache, LINE, trials, 2, &error));
    for (int64_t ways = 1; ways <= WAYS; ways += 3) {
      assert_int_equal(trials[0].misses[ways], plain_misses(f, region, ways)->misses);
      assert_int_equal(trials[1].misses[WAYS - ways], trials[0].misses[ways]);
    }
    fp_recording recording = {0};
    fp_runner runner = {.recording = &recording, .rate = 1};
    assert_true(fp_record_region(&recording, region, &cache, LINE, &f->arena, &error));
    assert_true(fp_simulate_corun(&runner, 1, &cache, &error));
    const fp_simulated_counts *plain = plain_misses(f, region, WAYS);
    assert_float_equal(runner.miss_ratio, (double)plain->misses / (double)plain->accesses, 1e-6);
  }
}

static void every_split_is_close(void **state)
{
  fixture *f = *state;
  int cells = 0;
  int far = 0;
  int uncovered = 0;
  for (uint64_t seed = 1; seed <= 14; seed++) {
    const fp_region *region = random_region(f, seed);
    fp_sector_plan plan = fp_plan_sectors(workload_of(f, region, true), WAYS, 4, &f->arena);
    for (const fp_sector_row *row = plan.rows.items; row < plan.rows.items + plan.rows.count;
         row++) {
      fp_sector_trial trial = {.arrays = row->arrays};
      assert_true(fp_simulate_sectors(region, &cache, LINE, &trial, 1, &(fp_error){0}));
      for (unsigned ways = 1; ways < WAYS; ways++, cells++) {
        double off = fabs(row->misses[ways].value - (double)trial.misses[ways]);
        far += off > 0.03 * (double)trial.misses[ways];
        uncovered += off > row->misses[ways].error;
      }
    }
  }
  print_message("%d cells: %d beyond 3%%, %d outside their error\n", cells, far, uncovered);
  assert_true(cells > 150);
  assert_in_range(far, 0, cells / 15);
  assert_in_range(uncovered, 0, cells / 15);
}

/* Every third array is a short vector that each turn reuses. No single one of them gains much. */
static void many_arrays_are_divided_by_kind(void **state)
{
  enum { ARRAYS = 27 };
  fixture *f = *state;
  fp_text text = {0};
  fp_slot_set vectors = 0;
  for (int a = 0; a < ARRAYS; a++) {
    fp_text_printf(&text, a % 3 ? "double a%d[20][80];\n" : "double a%d[80];\n", a);
    vectors |= (fp_slot_set)(a % 3 == 0) << a;
  }
  fp_text_printf(&text, "double f(void) { double s = 0; for (int t = 0; t < 20; t++) {\n");
  for (int a = 0; a < ARRAYS; a++)
    fp_text_printf(&text, "for (int j = 0; j < 80; j++) s += a%d%s[j];\n", a, a % 3 ? "[t]" : "");
  fp_text_printf(&text, "} return s; }\n");
  fp_workload *workload = workload_of(f, region_of(f, fp_text_finish(&text)), true);
  fp_sector_plan plan = fp_plan_sectors(workload, WAYS, 1, &f->arena);
  assert_false(plan.is_exhaustive);
  assert_true(plan.gains);
  assert_int_equal(plan.rows.items[0].arrays, vectors);
  assert_int_equal(plan.streaming, (UINT64_C(1) << ARRAYS) - 1 - vectors);

  /* With a limit on sector 1, the other arrays go there. */
  for (unsigned most = 1; most <= WAYS / 2; most += 3) {
    plan = fp_plan_sectors(workload, most, 1, &f->arena);
    assert_int_equal(plan.rows.items[0].arrays, plan.streaming);
    assert_in_range(plan.ways, 1, most);
  }
}

/* Sweeps over ever more of the cache, at different rates, and triangular among them. */
static void make_tenants(fixture *f, fp_tenant *tenants, fp_recording *recordings)
{
  for (int p = 0; p < PROGRAMS; p++) {
    fp_text text = {0};
    fp_text_printf(&text,
                   "double a[%d][%d];\nvoid f(void) { for (int t = 0; t < 150; t++) "
                   "for (int i = %s; i < %d; i++) a[i][0] = t; }\n",
                   30 + (21 * p), p % 3 ? 8 : 4, p == 4 ? "t / 2" : "0", 30 + (21 * p));
    const fp_region *region = region_of(f, fp_text_finish(&text));
    fp_workload *workload = workload_of(f, region, false);
    workload->rate = 1 + (0.3 * (p % 4));
    tenants[p] = fp_tenant_of(workload, &f->arena);
    assert_true(fp_record_region(&recordings[p], region, &cache, LINE, &f->arena, &(fp_error){0}));
  }
}

static double least_harm(fp_pairing_list pairs, unsigned left)
{
  double least = left ? INFINITY : 0;
  for (const fp_pairing *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
    unsigned both = 1U << pair->programs[0] | 1U << pair->programs[1];
    if ((left & both) == both)
      least = fmin(least, pair->harm.value + least_harm(pairs, left & ~both));
  }
  return least;
}

static double least_misses(const fp_tenant *tenants, size_t count, unsigned ways)
{
  double least = count ? INFINITY : 0;
  for (unsigned own = 1; count && own <= ways; own++)
    least = fmin(least, (tenants->workload->rate * tenants->by_steps[own].value) +
                            least_misses(tenants + 1, count - 1, ways - own));
  return least;
}

static void pairs_are_predicted_and_chosen(void **state)
{
  fixture *f = *state;
  fp_tenant tenants[PROGRAMS];
  fp_recording recordings[PROGRAMS] = {0};
  make_tenants(f, tenants, recordings);
  fp_pairing_list pairs = fp_rank_pairings(tenants, PROGRAMS, &f->arena);
  double error = 0;
  double contention = 0;
  double chosen_harm = 0;
  unsigned chosen = 0;
  for (const fp_pairing *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
    fp_runner runners[2];
    for (int i = 0; i < 2; i++)
      runners[i] = (fp_runner){&recordings[pair->programs[i]],
                               tenants[pair->programs[i]].workload->rate, 0, 0};
    assert_true(fp_simulate_corun(runners, 2, &cache, &(fp_error){0}));
    for (int i = 0; i < 2; i++) {
      error += fabs(pair->results[i].together.value - runners[i].miss_ratio);
      contention += runners[i].miss_ratio - pair->results[i].alone.value;
      chosen += (unsigned)pair->is_chosen << pair->programs[i];
    }
    assert_float_equal(pair->results[0].share.value + pair->results[1].share.value, 1, 1e-6);
    assert_true(pair == pairs.items || pair[-1].harm.value <= pair->harm.value);
    chosen_harm += pair->is_chosen ? pair->harm.value : 0;
  }
  double count = 2 * (double)pairs.count;
  print_message("mean error %.4f, mean rise %.4f\n", error / count, contention / count);
  assert_true(contention / count > 0.05 && error / count < 0.01);
  assert_int_equal(chosen, (1U << PROGRAMS) - 1);
  assert_float_equal(chosen_harm, least_harm(pairs, chosen), 1e-6);

  for (size_t programs = 2; programs <= PROGRAMS; programs++) {
    fp_way_plan plan = fp_plan_ways(tenants, programs);
    double misses = 0;
    uint64_t masks = 0;
    for (size_t p = 0; p < programs; p++) {
      misses += tenants[p].workload->rate * tenants[p].by_steps[plan.ways[p]].value;
      assert_int_equal(plan.masks[p] >> __builtin_ctzll(plan.masks[p]), (1U << plan.ways[p]) - 1);
      masks += plan.masks[p];
    }
    assert_int_equal(masks, (1U << WAYS) - 1);
    assert_float_equal(misses, least_misses(tenants, programs, WAYS), 0.005);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(simulators_agree_on_one_program),
      cmocka_unit_test(every_split_is_close),
      cmocka_unit_test(many_arrays_are_divided_by_kind),
      cmocka_unit_test(pairs_are_predicted_and_chosen),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
