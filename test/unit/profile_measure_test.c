/* The profiler against a naive LRU stack, naive sets and counted windows, on seeded random traces.
 */
#include "profile/measure/store.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LINE = 64, LOAD = 0, STORE = 1 };

typedef struct {
  fp_options options;
  fp_profile profile;
  fp_profiler *profiler;
} run;

static void start(run *r, const char *const *settings)
{
  fp_error error = {0};
  *r = (run){0};
  for (; *settings; settings++)
    assert_true(fp_options_parse(&r->options, *settings, &error));
  r->profiler = fp_profiler_new(&r->profile, &r->options, &error);
  assert_non_null(r->profiler);
  assert_int_equal(fp_add_traced_site(&r->profiler->catalogue, "", false), LOAD);
  assert_int_equal(fp_add_traced_site(&r->profiler->catalogue, "", true), STORE);
}

static void finish(run *r)
{
  fp_error error = {0};
  assert_true(fp_store_profile(r->profiler, &error));
  fp_profiler_free(r->profiler);
  fp_options_clear(&r->options);
}

static void measure(run *r, const char *const *settings, const fp_record *trace, size_t count)
{
  start(r, settings);
  fp_profile_accesses(r->profiler, trace, count, (fp_actor){0});
  finish(r);
}

/* Stretches of sweeps, strides and random choices, over ranges of all sizes. */
static fp_record *random_trace(unsigned short seed, size_t count, uint64_t lines, size_t stretch)
{
  unsigned short random[3] = {seed, 7, 11};
  fp_record *trace = calloc(count, sizeof *trace);
  assert_non_null(trace);
  uint64_t range = 1;
  uint64_t step = 0;
  uint64_t offset = 0;
  for (size_t i = 0; i < count; i++) {
    if (i % stretch == 0) {
      range = LINE * (uint64_t)pow((double)lines, sqrt(erand48(random)));
      step = nrand48(random) % 2 ? 8U << (nrand48(random) % 8) : 0;
    }
    offset = (step ? offset + step : (uint64_t)nrand48(random)) % range;
    trace[i] = (fp_record){(UINT64_C(0x7f) << 40) + offset, nrand48(random) % 4 ? LOAD : STORE};
  }
  return trace;
}

/* Move "line" to the front, and return where it was, from 1, or 0. */
static size_t move_to_front(uint64_t *stack, size_t *depth, uint64_t line)
{
  size_t place = 0;
  while (place < *depth && stack[place] != line)
    place++;
  bool is_new = place == *depth;
  *depth += is_new;
  memmove(stack + 1, stack, place * sizeof *stack);
  stack[0] = line;
  return is_new ? 0 : place + 1;
}

static int64_t beyond(fp_histogram histogram, int64_t size)
{
  int64_t count = 0;
  for (size_t i = 0; i < histogram.count; i++)
    count += histogram.items[i].low > size ? histogram.items[i].count : 0;
  return count;
}

enum { LINES = 700, LONG_TRACE = 600000 }; /* the slots are packed twice */

static void distances_equal_a_naive_stack(void **state)
{
  (void)state;
  for (unsigned short seed = 1; seed <= 6; seed++) {
    size_t count = seed == 1 ? LONG_TRACE : 5000 * seed;
    fp_record *trace = random_trace(seed, count, LINES, 900);
    uint64_t stack[LINES + 1];
    size_t depth = 0;
    int64_t counts[LINES + 1] = {0};
    for (size_t i = 0; i < count; i++)
      counts[move_to_front(stack, &depth, trace[i].address / LINE)]++;
    run r;
    measure(&r, (const char *[]){"cache=L1=1K:full", NULL}, trace, count);
    const fp_reuses *reuses = &r.profile.total.shared;
    assert_int_equal(r.profile.total.accesses, count);
    assert_int_equal(reuses->first_touches, counts[0]);
    for (int64_t d = 1; d <= LINES; d++)
      assert_int_equal(beyond(reuses->distances, d - 1) - beyond(reuses->distances, d), counts[d]);
    fp_arena_clear(&r.profile.arena);
    free(trace);
  }
}

static fp_level_counts naive_cache(const fp_record *trace, size_t count, size_t sets, size_t ways)
{
  uint64_t (*stacks)[LINES + 1] = calloc(sets, sizeof *stacks);
  size_t *depths = calloc(sets, sizeof *depths);
  bool is_dirty[LINES + 1] = {0};
  fp_level_counts counts = {0};
  for (size_t i = 0; stacks && depths && i < count; i++) {
    uint64_t line = trace[i].address / LINE;
    size_t place = move_to_front(stacks[line % sets], &depths[line % sets], line);
    bool *dirty = &is_dirty[line % (LINES + 1)];
    counts.misses += !place || place > ways;
    *dirty &= place && place <= ways;
    counts.write_backs += trace[i].id == STORE && !*dirty;
    *dirty |= trace[i].id == STORE;
  }
  free(stacks);
  free(depths);
  return counts;
}

static void levels_equal_naive_caches(void **state)
{
  (void)state;
  enum { COUNT = 40000 };
  for (unsigned short seed = 1; seed <= 4; seed++) {
    fp_record *trace = random_trace(seed, COUNT, LINES, 300);
    run r;
    measure(&r,
            (const char *[]){"cache=L1=1K:1", "cache=L2=2K:full", "cache=L3=6K:3", "cache=L4=12K:8",
                             NULL},
            trace, COUNT);
    assert_int_equal(r.profile.level_count, 4);
    const fp_cell *total = &r.profile.total;
    for (unsigned i = 0; i < r.profile.level_count; i++) {
      const fp_cache *level = &r.profile.levels[i];
      fp_level_counts sets = naive_cache(trace, COUNT, fp_cache_sets(level), level->ways);
      fp_level_counts full = naive_cache(trace, COUNT, 1, fp_cache_lines(level));
      assert_int_equal(total->levels[i].misses, sets.misses);
      assert_int_equal(total->levels[i].write_backs, sets.write_backs);
      assert_int_equal(total->levels[i].full_misses, full.misses);
      assert_int_equal(total->shared.first_writes +
                           beyond(total->shared.write_distances, fp_cache_lines(level)),
                       full.write_backs);
    }
    fp_arena_clear(&r.profile.arena);
    free(trace);
  }
}

static void footprints_and_times_equal_counting(void **state)
{
  (void)state;
  enum { COUNT = 500 };
  fp_record *trace = random_trace(3, COUNT, 90, 40);
  size_t times[COUNT] = {0};
  for (size_t i = 0; i < COUNT; i++)
    for (size_t j = 0; j < i; j++)
      times[i] = trace[j].address / LINE == trace[i].address / LINE ? i - j : times[i];
  run r;
  measure(&r, (const char *[]){"cache=L1=1K:full", NULL}, trace, COUNT);
  assert_true(r.profile.footprints.count > 40);
  for (size_t point = 0; point < r.profile.footprints.count; point++) {
    size_t window = r.profile.footprints.items[point].window;
    double lines = 0;
    int64_t longer = 0;
    for (size_t first = 0; first + window <= COUNT; first++)
      for (size_t i = first; i < first + window; i++)
        lines += !times[i] || times[i] > i - first;
    for (size_t i = 0; i < COUNT; i++)
      longer += times[i] > window;
    assert_true(fabs((lines / (double)(COUNT - window + 1)) -
                     r.profile.footprints.items[point].lines) < 1e-9);
    assert_int_equal(beyond(r.profile.times, (int64_t)window), longer);
  }
  fp_arena_clear(&r.profile.arena);
  free(trace);
}

static void every_approximate_distance_keeps_its_bound(void **state)
{
  (void)state;
  enum { COUNT = 60000, MANY = 4000 };
  static const double errors[] = {0.001, 0.01, 0.1, 0.5};
  static uint64_t stack[MANY + 1];
  for (size_t seed = 0; seed < FP_LENGTH(errors); seed++) {
    fp_record *trace = random_trace(seed, COUNT, MANY, 5000);
    fp_ranges ranges = {.error = errors[seed]};
    uint64_t lasts[MANY + 1] = {0};
    size_t depth = 0;
    size_t inexact = 0;
    for (size_t i = 0; i < COUNT; i++) {
      uint64_t line = trace[i].address / LINE % (MANY + 1);
      size_t distance = move_to_front(stack, &depth, line);
      assert_true(fp_ranges_reserve(&ranges, 1));
      size_t measured = distance ? fp_ranges_take(&ranges, lasts[line]) : 0;
      assert_in_range(measured, (size_t)ceil(((1 - errors[seed]) * (double)distance) - 1e-9),
                      distance);
      inexact += measured != distance;
      fp_ranges_push(&ranges, lasts[line] = i + 1);
    }
    assert_true(errors[seed] < 0.01 || (inexact > 0 && ranges.merged < depth / 2));
    fp_arena_clear(&ranges.arena);
    free(trace);
  }
}

static void sampled_miss_ratios_are_close(void **state)
{
  (void)state;
  enum { PERIOD = 500009, ROUNDS = 30 };
  fp_record *trace = random_trace(5, PERIOD, 30000, 200);
  run runs[2];
  for (int i = 0; i < 2; i++) {
    start(&runs[i],
          (const char *[]){"cache=L1=32K:8", "cache=L2=256K:4", i ? "mode=sampled" : NULL, NULL});
    for (int round = 0; round < ROUNDS; round++)
      fp_profile_accesses(runs[i].profiler, trace, PERIOD, (fp_actor){0});
    finish(&runs[i]);
  }
  const fp_cell *exact = &runs[0].profile.total;
  const fp_cell *sampled = &runs[1].profile.total;
  assert_int_equal(runs[1].profile.mode, FP_MEASURE_SAMPLED);
  assert_int_equal(sampled->accesses, exact->accesses);
  for (int64_t lines = 1; lines < 100000; lines *= 2)
    assert_true(llabs(sampled->shared.first_touches + beyond(sampled->shared.distances, lines) -
                      exact->shared.first_touches - beyond(exact->shared.distances, lines)) <
                exact->accesses / 100);
  for (int i = 0; i < 2; i++) {
    assert_true(llabs(sampled->levels[i].misses - exact->levels[i].misses) < exact->accesses / 100);
    fp_arena_clear(&runs[i].profile.arena);
  }
  free(trace);
}

/* At one offset the sample has four times its share of the sets in use, and at the other none. */
static void sampling_finds_the_conflicts_of_a_long_stride(void **state)
{
  (void)state;
  enum { ROWS = 2048, ROUNDS = 2500, STRIDE = 4096 };
  static fp_record column[ROWS];
  for (uint64_t offset = 0; offset <= LINE; offset += LINE) {
    for (uint64_t row = 0; row < ROWS; row++)
      column[row] = (fp_record){(row * STRIDE) + offset, STORE};
    run r;
    start(&r, (const char *[]){"cache=L2=1M:16", "mode=sampled", NULL});
    for (int round = 0; round < ROUNDS; round++)
      fp_profile_accesses(r.profiler, column, ROWS, (fp_actor){0});
    finish(&r);
    assert_in_range(r.profile.total.levels[0].misses, ROWS * ROUNDS / 100 * 99, ROWS * ROUNDS);
    assert_in_range(r.profile.total.levels[0].write_backs, ROWS * ROUNDS / 100 * 99, ROWS * ROUNDS);
    fp_arena_clear(&r.profile.arena);
  }
}

/* A sweep that overflows an eighth of the sets misses only in those. */
static void sampled_sets_soften_the_cliff_of_capacity(void **state)
{
  (void)state;
  enum { LINES = 16384 + 128, ROUNDS = 300, MISSES = 128 * 17 * ROUNDS };
  static fp_record sweep[LINES];
  for (uint64_t i = 0; i < LINES; i++)
    sweep[i].address = i * LINE;
  run r;
  start(&r, (const char *[]){"cache=L2=1M:16", "mode=sampled", NULL});
  for (int round = 0; round < ROUNDS; round++)
    fp_profile_accesses(r.profiler, sweep, LINES, (fp_actor){0});
  finish(&r);
  assert_int_equal(r.profile.mode, FP_MEASURE_SAMPLED);
  assert_in_range(r.profile.total.levels[0].misses, MISSES, MISSES + (LINES * ROUNDS / 100));
  fp_arena_clear(&r.profile.arena);
}

/* Stretches longer than a burst either hit or miss, at random, and at one site. */
static void an_uneven_run_gets_more_bursts_and_a_wider_error(void **state)
{
  (void)state;
  enum { LINES = 1024, STRETCH = 64, STRETCHES = 400 };
  static fp_record sweeps[2][LINES];
  for (uint64_t i = 0; i < LINES; i++)
    sweeps[1][i].address = i * LINE;
  fp_unevenness found[2];
  for (int is_uneven = 0; is_uneven < 2; is_uneven++) {
    run r;
    start(&r, (const char *[]){"cache=L1=32K:8", "mode=sampled", NULL});
    for (uint64_t i = 0; i < (uint64_t)STRETCH * STRETCHES; i++)
      fp_profile_accesses(r.profiler,
                          sweeps[is_uneven ? fp_scrambled(i / STRETCH) % 8 == 0 : i % 8 == 0],
                          LINES, (fp_actor){0});
    found[is_uneven] = r.profiler->sampling->unevenness;
    finish(&r);
    assert_int_equal(r.profile.bursts < found[is_uneven].measured / FP_BURST / 2, is_uneven);
    fp_arena_clear(&r.profile.arena);
  }
  assert_true(found[1].measured > found[0].measured / 4 * 5);
}

static void windows_divide_distances_among_objects(void **state)
{
  (void)state;
  enum { SMALL = 1000, LARGE = 3 * SMALL, SWEEPS = 9 };
  run r;
  start(&r, (const char *[]){"cache=L1=1K:full", NULL});
  fp_catalogue *catalogue = &r.profiler->catalogue;
  assert_true(fp_add_module(catalogue, 2, "[{\"global\": \"small\"}, {\"global\": \"large\"}]"));
  assert_true(fp_add_variable(catalogue, 2, 1 << 20, (uint64_t)SMALL * LINE));
  assert_true(fp_add_variable(catalogue, 3, 2 << 20, (uint64_t)LARGE * LINE));
  for (uint64_t i = 0; i < (uint64_t)SWEEPS * LARGE; i++) {
    fp_record both[] = {{(2 << 20) + (i % LARGE * LINE), LOAD},
                        {(1 << 20) + (i / 3 % SMALL * LINE), LOAD}};
    fp_profile_accesses(r.profiler, both, i % 3 ? 1 : 2, (fp_actor){0});
  }
  finish(&r);
  double reuses = 0;
  for (size_t i = 0; i < r.profile.windows.count; i++) {
    const fp_reuse_window *window = &r.profile.windows.items[i];
    const fp_share *share = window->shares.items;
    bool is_small = strcmp(r.profile.objects.items[share->object].name, "small") == 0;
    assert_int_equal(window->distance, SMALL + LARGE);
    assert_int_equal(window->shares.count, 2);
    assert_in_range((int)share[!is_small].lines, SMALL - 20, SMALL + 20);
    reuses += window->weight;
  }
  assert_int_equal(llround(reuses), (SWEEPS - 1) * (SMALL + LARGE));
  fp_arena_clear(&r.profile.arena);
}

/* Two cores write in turn, "apart" bytes from each other, after the first has read both places. */
static fp_level_counts take_turns(uint64_t apart, uint32_t second_process)
{
  run r;
  start(&r, (const char *[]){"cache=L1=1K:2", NULL});
  r.profiler->catalogue.entries.items[STORE].bytes = 8;
  fp_profile_accesses(r.profiler, (fp_record[]){{4096, LOAD}, {4096 + apart, LOAD}}, 2,
                      (fp_actor){0});
  for (int turn = 0; turn < 50; turn++) {
    fp_profile_accesses(r.profiler, &(fp_record){4096 + apart, STORE}, 1,
                        (fp_actor){1, second_process});
    fp_profile_accesses(r.profiler, &(fp_record){4096, STORE}, 1, (fp_actor){0});
  }
  r.profile.threads = 2;
  finish(&r);
  fp_arena_clear(&r.profile.arena);
  return r.profile.total.levels[0];
}

static void invalidations_tell_true_from_false_sharing(void **state)
{
  (void)state;
  assert_int_equal(take_turns(0, 0).truly_shared, 99);
  assert_int_equal(take_turns(0, 0).misses, 101);
  assert_int_equal(take_turns(8, 0).falsely_shared, 99);
  assert_int_equal(take_turns(8, 0).truly_shared, 0);
  assert_int_equal(take_turns(64, 0).misses, 3);
  assert_int_equal(take_turns(8, 1).misses, 2);
}

static void a_new_block_replaces_what_it_overlaps(void **state)
{
  (void)state;
  enum { WORDS = 1 << 17, BASE = 1 << 30 };
  static uint16_t owners[WORDS];
  unsigned short random[3] = {1, 2, 3};
  fp_arena arena = {0};
  fp_blocks blocks;
  assert_true(fp_blocks_start(&blocks, &arena));
  size_t named = 0;
  for (uint16_t object = 1; object < 400; object++) {
    uint64_t words = 1 + (nrand48(random) % (object % 5 ? 3000 : WORDS / 3));
    uint64_t first = nrand48(random) % (WORDS - words);
    assert_true(fp_add_block(&blocks, BASE + (4 * first), 4 * words, object));
    for (uint64_t word = first; word < first + words; word++)
      owners[word] = object;
    for (int probe = 0; probe < 200; probe++) {
      const fp_memory_block *large = NULL;
      uint64_t word = probe < 2 ? first + (probe * (words - 1)) : (uint64_t)nrand48(random) % WORDS;
      uint16_t found = fp_object_at(&blocks, BASE + (4 * word), &large);
      assert_true(found == owners[word] || (!found && owners[word] != object));
      named += found != 0;
    }
  }
  assert_true(named > 20000);
  fp_blocks_clear(&blocks);
  fp_arena_clear(&arena);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(distances_equal_a_naive_stack),
      cmocka_unit_test(levels_equal_naive_caches),
      cmocka_unit_test(footprints_and_times_equal_counting),
      cmocka_unit_test(every_approximate_distance_keeps_its_bound),
      cmocka_unit_test(sampled_miss_ratios_are_close),
      cmocka_unit_test(sampled_sets_soften_the_cliff_of_capacity),
      cmocka_unit_test(an_uneven_run_gets_more_bursts_and_a_wider_error),
      cmocka_unit_test(sampling_finds_the_conflicts_of_a_long_stride),
      cmocka_unit_test(windows_divide_distances_among_objects),
      cmocka_unit_test(invalidations_tell_true_from_false_sharing),
      cmocka_unit_test(a_new_block_replaces_what_it_overlaps)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
