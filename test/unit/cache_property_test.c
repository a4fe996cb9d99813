/* The cache model against the simulator, on seeded random nests. */
#include "c/source/source.h"
#include "machine/describe.h"
#include "model/misses/predict.h"
#include "random_nest.h"
#include "region/bind.h"
#include "simulate/simulate.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <math.h>

typedef struct {
  const char *source;
  const char *const *settings;
  long levels, exact, uncovered, write_backs_uncovered, beyond_target;
} survey;

static void expect_equal(const survey *s, const char *what, fp_wide predicted, int64_t simulated)
{
  if (predicted != simulated)
    fail_msg("%s\nwith %s %s: %s is %ld, not %ld", s->source, s->settings[0], s->settings[1], what,
             (long)predicted, (long)simulated);
}

static void check_claims(const survey *s, const fp_counts *predicted,
                         const fp_simulated_counts *simulated)
{
  expect_equal(s, "accesses", predicted->accesses, simulated->accesses);
  assert_true(predicted->misses ==
              predicted->compulsory + predicted->capacity + predicted->conflict);
  assert_true(predicted->miss_range.low >= predicted->misses - predicted->miss_error);
  assert_true(predicted->miss_range.high <= predicted->misses + predicted->miss_error);
  if (predicted->is_compulsory_exact)
    expect_equal(s, "compulsory", predicted->compulsory, simulated->compulsory);
  if (predicted->is_exact) {
    expect_equal(s, "misses", predicted->misses, simulated->misses);
    expect_equal(s, "conflict", predicted->conflict, simulated->conflict);
    expect_equal(s, "write-backs", predicted->write_backs, simulated->write_backs);
  }
}

static bool is_within(fp_count_range range, int64_t count)
{
  return range.low <= count && count <= range.high;
}

static void check_level(survey *s, const fp_region *region, const fp_cache *cache,
                        const fp_cache_prediction *predicted, const fp_simulated_cache *simulated)
{
  check_claims(s, &predicted->total, &simulated->total);
  for (size_t r = 0; r < region->references.count; r++)
    check_claims(s, &predicted->references[r], &simulated->references[r]);
  for (size_t a = 0; a < region->arrays.count; a++)
    check_claims(s, &predicted->arrays[a], &simulated->arrays[a]);
  assert_true(predicted->total.is_compulsory_exact);

  double off = fabs((double)(predicted->total.misses - simulated->total.misses));
  double target = cache->ways * cache->line == cache->bytes ? 0.01 : 0.05;
  bool is_covered = is_within(predicted->total.miss_range, simulated->total.misses);
  bool is_on_target = off <= target * (double)simulated->total.misses;
  s->levels++;
  s->exact += predicted->total.is_exact;
  s->uncovered += !is_covered;
  s->write_backs_uncovered +=
      !is_within(predicted->total.write_back_range, simulated->total.write_backs);
  s->beyond_target += !is_on_target;
  if (getenv("FOOTPRINT_SEEDS") && (!is_covered || !is_on_target))
    print_message("%s\n%s: %ld +- %ld, not %ld\n", s->source, cache->name,
                  (long)predicted->total.misses, (long)predicted->total.miss_error,
                  (long)simulated->total.misses);
}

static void check_region(survey *s, const fp_region *region, const fp_machine *machine)
{
  fp_error error = {0};
  fp_arena arena = {0};
  fp_region *bound = fp_region_bind(region, region->parameters.items, &error);
  assert_non_null(bound);
  const fp_prediction *predicted = fp_predict(bound, machine, &arena, &error);
  const fp_simulation *simulated = fp_simulate(bound, machine, &arena, &error);
  if (!predicted || !simulated)
    fail_msg("%s\n%s", s->source, error.message);
  for (unsigned level = 0; predicted && simulated && level < machine->level_count; level++)
    check_level(s, bound, &machine->caches[level], &predicted->caches[level],
                &simulated->caches[level]);
  fp_region_free(bound);
  fp_arena_clear(&arena);
}

/* FOOTPRINT_SEEDS multiplies the number of nests, for a longer run. */
static survey check_nests(unsigned features, long seeds, const char *const *settings)
{
  const char *factor = getenv("FOOTPRINT_SEEDS");
  seeds *= factor ? strtol(factor, NULL, 10) : 1;
  survey s = {.settings = settings};
  fp_options options = {0};
  fp_error error = {0};
  fp_machine machine;
  for (; *settings; settings++)
    assert_true(fp_options_parse(&options, *settings, &error));
  assert_true(fp_machine_from_options(&machine, &options, &error));
  isl_ctx *isl = fp_isl_context_new();
  for (long seed = 1; seed <= seeds; seed++) {
    char *source = random_nest_kernel(seed, features);
    fp_unit unit = {0};
    bool found = false;
    s.source = source;
    assert_true(fp_source_read(isl, &(fp_source){.path = "nest.c", .contents = source}, &options,
                               &unit, &found, &error));
    for (size_t i = 0; i < unit.regions.count; i++)
      check_region(&s, unit.regions.items[i], &machine);
    fp_unit_clear(&unit);
    free(source);
  }
  print_message("%ld levels: %ld exact, %ld and %ld outside their errors, %ld beyond the target\n",
                s.levels, s.exact, s.uncovered, s.write_backs_uncovered, s.beyond_target);
  isl_ctx_free(isl);
  fp_options_clear(&options);
  return s;
}

static void small_regions_are_exact(void **state)
{
  (void)state;
  survey s = check_nests(NEST_ALL, 40,
                         (const char *[]){"param=n=9", "param=m=7", "line=32", "cache=L1=192:2",
                                          "cache=L2=512:full", "cache=L3=1280:4", NULL});
  assert_true(s.exact > s.levels * 9 / 10);
}

static void arrays_may_share_lines(void **state)
{
  (void)state;
  survey s = check_nests(NEST_ALL, 15,
                         (const char *[]){"param=n=6", "param=m=11", "align=8", "cache=L1=256:full",
                                          "tlb=TLB=2:full:512", NULL});
  assert_true(s.exact > s.levels * 9 / 10);
}

static void expect_close(survey s)
{
  assert_in_range(s.exact, 0, s.levels * 3 / 4);
  assert_in_range(s.uncovered, 0, s.levels / 25);
  assert_in_range(s.write_backs_uncovered, 0, s.levels / 25);
  assert_in_range(s.beyond_target, 0, s.levels / 25);
}

static void deep_nests_are_estimated_closely(void **state)
{
  (void)state;
  expect_close(check_nests(NEST_ALL, 25,
                           (const char *[]){"param=n=101", "param=m=77", "cache=L1=2K:full",
                                            "cache=L2=8K:4", "cache=L3=32K:full", NULL}));
}

static void long_loops_are_estimated_closely(void **state)
{
  (void)state;
  expect_close(
      check_nests(NEST_ALL & ~NEST_DEEP, 20,
                  (const char *[]){"param=n=701", "param=m=523", "cache=L1=8K:full",
                                   "cache=L2=48K:12", "cache=L3=256K:full", "tlb=TLB=16:4", NULL}));
}

/* Rare conflicts make most of the misses here. */
static void errors_hold_with_few_ways(void **state)
{
  (void)state;
  survey s = check_nests(
      NEST_ALL & ~NEST_DEEP, 16,
      (const char *[]){"param=n=383", "param=m=256", "cache=L1=8K:1", "cache=L2=16K:2", NULL});
  assert_in_range(s.exact, 0, s.levels / 2);
  assert_in_range(s.uncovered + s.write_backs_uncovered, 0, 1);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_regions_are_exact),
      cmocka_unit_test(arrays_may_share_lines),
      cmocka_unit_test(deep_nests_are_estimated_closely),
      cmocka_unit_test(long_loops_are_estimated_closely),
      cmocka_unit_test(errors_hold_with_few_ways),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
