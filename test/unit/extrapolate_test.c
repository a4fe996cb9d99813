/* Growth laws and bands, on made-up runs whose answer at the target is known. */
#include "profile/extrapolate/reference_model.h"
#include "profile/file/histogram.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { RUNS = 3, FINE_BITS = 8 };
static const double sizes[RUNS + 1] = {1, 2.2, 4, 32};

static fp_size_axis axis_to(double target)
{
  return (fp_size_axis){RUNS, {log(sizes[0]), log(sizes[1]), log(sizes[2])}, log(target)};
}

static void assert_near(double value, double expected, double tolerance)
{
  if (!(fabs(value - expected) <= tolerance * expected))
    fail_msg("%g is not within %g%% of %g", value, 100 * tolerance, expected);
}

static double uniform(uint64_t *seed)
{
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (double)(*seed >> 11) * 0x1p-53;
}

static fp_growth fit_law(double power, double lower, double logarithm, double *expected)
{
  double values[RUNS + 1];
  for (unsigned k = 0; k <= RUNS; k++)
    values[k] = 1e7 * (pow(sizes[k], power) * (1 + logarithm * log(sizes[k])) + lower);
  *expected = values[RUNS];
  fp_size_axis axis = axis_to(sizes[RUNS]);
  return fp_growth_fit(&axis, values, FP_GROWING_COUNT);
}

static void laws_are_recovered(void **state)
{
  (void)state;
  const double powers[] = {0, 1. / 3, 0.5, 2. / 3, 1, 1.5, 2, 3};
  double expected = 0;
  for (size_t i = 0; i < FP_LENGTH(powers); i++) {
    fp_growth growth = fit_law(powers[i], 0, 0, &expected);
    assert_near(growth.value, expected, 0.001);
    assert_true(growth.law.power == powers[i] && !growth.law.has_log);
    for (int sign = -1; sign <= 1; sign += 2) {
      growth = fit_law(powers[i], 0.15 * sign, 0, &expected);
      assert_near(growth.value, expected, 0.05);
    }
  }
  fp_growth growth = fit_law(1, 0, 0.1, &expected);
  assert_near(growth.value, expected, 0.02);
  assert_true(growth.law.power == 1 && growth.law.has_log);
  fp_size_axis cubes = {RUNS, {3 * log(17), 3 * log(22), 3 * log(29)}, 3 * log(1000)};
  growth =
      fp_growth_fit(&cubes, (double[]){8e3 * 15 * 15 * 15, 8e3 * 20 * 20 * 20, 8e3 * 27 * 27 * 27},
                    FP_GROWING_COUNT);
  assert_near(growth.value, 8e3 * 998 * 998 * 998, 0.03);
  assert_true(growth.law.power == 1 && !growth.law.has_log);
  growth = fit_law(log2(7) / 2, 0, 0, &expected);
  assert_near(growth.value, expected, 0.06);
}

static void a_run_is_reproduced_and_nonsense_is_doubted(void **state)
{
  (void)state;
  const double values[] = {1000, 9000, 2000};
  fp_size_axis axis = axis_to(sizes[1]);
  assert_near(fp_growth_fit(&axis, values, FP_GROWING_COUNT).value, 9000, 1e-9);
  axis = axis_to(sizes[RUNS]);
  assert_true(fp_growth_fit(&axis, values, FP_GROWING_COUNT).doubt > 0.5);
  assert_true(fp_growth_fit(&axis, (double[]){5, 3, 0}, FP_GROWING_COUNT).value == 0);
  assert_true(fp_growth_fit(&axis, (double[]){0, 0, 3}, FP_GROWING_COUNT).doubt >= 1);
}

typedef struct {
  int64_t fine[FP_COARSE_BINS << (FINE_BITS - FP_COARSE_BITS)], coarse[FP_COARSE_BINS];
} tally;

static void add(tally *t, double distance, double count)
{
  t->fine[fp_bin_of(llround(distance), FINE_BITS)] += llround(count);
  t->coarse[fp_bin_of(llround(distance), FP_COARSE_BITS)] += llround(count);
}

typedef void program(tally *t, double size, uint64_t seed);

/* Return the share of cache sizes at which the misses are off by more than a tenth. */
static double share_wrong(program *run, uint64_t seed)
{
  fp_arena arena = {0};
  fp_spectrum spectra[RUNS + 1];
  for (unsigned k = 0; k <= RUNS; k++) {
    tally *t = FP_NEW(&arena, tally);
    run(t, sizes[k], seed);
    fp_histogram fine = fp_histogram_of(t->fine, 32 << FINE_BITS, FINE_BITS, &arena);
    fp_histogram coarse = fp_histogram_of(t->coarse, FP_COARSE_BINS, FP_COARSE_BITS, &arena);
    spectra[k] =
        fp_spectrum_of(4000 * sizes[k], &(const fp_histogram *){&coarse}, 1, &fine, &arena);
  }
  fp_size_axis axis = axis_to(sizes[RUNS]);
  fp_trend trend = fp_trend_of(&axis, spectra, &arena);
  fp_forecast forecast =
      fp_trend_at(&trend, &(fp_aim){axis, 4000 * sizes[RUNS], {2, false}}, &arena);
  assert_false(arena.failed);
  assert_near(forecast.always.value + fp_pieces_beyond(&forecast.likely, 0),
              fp_spectrum_beyond(&spectra[RUNS], 0), 0.05);
  int wrong = 0, all = 0;
  for (int lines = 16; lines < 200000; lines += lines / 8, all++) {
    double misses = forecast.always.value + fp_pieces_beyond(&forecast.likely, lines);
    wrong += fabs(misses / fp_spectrum_beyond(&spectra[RUNS], lines) - 1) > 0.1;
  }
  fp_arena_clear(&arena);
  return (double)wrong / all;
}

/* The longer a reuse, the rarer it is, and the more so in a larger run. */
static void loop_nest(tally *t, double size, uint64_t seed)
{
  double depth = uniform(&seed) < 0.5 ? 2 : 3;
  double power = depth == 2 ? 1.5 : 4. / 3, count = 1e8;
  add(t, 1 + 6 * uniform(&seed), count * pow(size, power));
  for (int loop = 1; loop <= (int)depth; loop++) {
    count /= 3 + 10 * uniform(&seed);
    power -= uniform(&seed) < 0.5 && power > 1 ? 1 / depth : 0;
    add(t, 2 + pow(4000 * size, loop / depth) * (0.6 + 0.3 * uniform(&seed)),
        count * pow(size, power));
  }
}

static void gather(tally *t, double size, uint64_t seed)
{
  add(t, 2, 1e6 * size);
  for (int i = 0; i < (int)(3e4 * size); i++)
    add(t, 1 + 3999 * size * uniform(&seed), 10);
}

/* Every octave has as many reuses, and a larger run has more octaves. */
static void recursion(tally *t, double size, uint64_t seed)
{
  add(t, 1, 1e6 * size * log(4000 * size));
  for (int i = 0; i < (int)(5e3 * size * log(4000 * size)); i++)
    add(t, pow(4000 * size, uniform(&seed)), 10);
}

/* The share of the longer distance creeps up, so some quantiles step from one to the other. */
static void two_columns(tally *t, double size, uint64_t seed)
{
  double share = 0.6 - 0.1 / sqrt(size), distance = (100 + 50 * uniform(&seed)) * sqrt(size);
  add(t, distance, 1e7 * size * (1 - share));
  add(t, 1.45 * distance, 1e7 * size * share);
}

static void a_step_makes_no_long_distances(void **state)
{
  (void)state;
  for (uint64_t seed = 1; seed <= 5; seed++)
    assert_true(share_wrong(two_columns, seed * 7919) < 0.03);
}

static void shrinking_shares_are_followed(void **state)
{
  (void)state;
  for (uint64_t seed = 1; seed <= 20; seed++)
    assert_true(share_wrong(loop_nest, seed * 7919) < 0.05);
}

static void spread_distances_are_followed(void **state)
{
  (void)state;
  for (uint64_t seed = 1; seed <= 2; seed++) {
    assert_true(share_wrong(gather, seed) < 0.05);
    assert_true(share_wrong(recursion, seed) < 0.1);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(laws_are_recovered),
      cmocka_unit_test(a_run_is_reproduced_and_nonsense_is_doubted),
      cmocka_unit_test(a_step_makes_no_long_distances),
      cmocka_unit_test(shrinking_shares_are_followed),
      cmocka_unit_test(spread_distances_are_followed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
