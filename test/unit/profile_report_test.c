/* Misses from histograms against a plain LRU cache, and references from lines of source. */
#include "profile/file/file.h"
#include "profile/file/histogram.h"
#include "profile/file/spelling.h"
#include "profile/measure/misses.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LINE = 64, LINES = 400, ACCESSES = 20000 };

typedef struct {
  fp_profile profile;
  int trace[ACCESSES];
} run;

static fp_cache cache_of(int64_t sets, int64_t ways)
{
  return (fp_cache){
      .name = "L1", .bytes = sets * ways * LINE, .line = LINE, .ways = ways, .sharers = 1};
}

/* Among the lines of its own set; 0 for a first touch. */
static int distance_at(const run *r, int time, int64_t sets)
{
  bool is_seen[LINES * 16] = {0};
  int distance = 1;
  for (int before = time - 1; before >= 0; before--) {
    int line = r->trace[before];
    if (line == r->trace[time])
      return distance;
    distance += !is_seen[line] && line % sets == r->trace[time] % sets;
    is_seen[line] = true;
  }
  return 0;
}

static int64_t true_misses(const run *r, fp_cache cache)
{
  int64_t misses = 0;
  for (int time = 0; time < ACCESSES; time++) {
    int distance = distance_at(r, time, fp_cache_sets(&cache));
    misses += !distance || distance > cache.ways;
  }
  return misses;
}

/* With a stride of 0, the lines lie at random. Distances are recorded up to "error" too short. */
static run *make_run(int stride, double error)
{
  run *r = calloc(1, sizeof *r);
  unsigned short seed[3] = {7};
  int lines[LINES];
  for (int i = 0; i < LINES; i++)
    lines[i] = stride ? i * stride : (i * 16) + (int)(16 * erand48(seed));
  int64_t bins[FP_COARSE_BINS] = {0};
  fp_profile *profile = &r->profile;
  *profile = (fp_profile){.line = LINE,
                          .threads = 1,
                          .relative_error = error,
                          .mode = error ? FP_MEASURE_APPROXIMATE : FP_MEASURE_EXACT};
  for (int time = 0; time < ACCESSES; time++) {
    r->trace[time] = lines[(int)(LINES * pow(erand48(seed), 3))];
    int distance = distance_at(r, time, 1);
    if (distance)
      bins[fp_bin_of((uint64_t)ceil(distance * (1 - error)), FP_COARSE_BITS)]++;
    profile->total.shared.first_touches += !distance;
  }
  profile->total.accesses = ACCESSES;
  profile->total.shared.distances =
      fp_histogram_of(bins, FP_COARSE_BINS, FP_COARSE_BITS, &profile->arena);
  return r;
}

static void free_run(run *r)
{
  fp_arena_clear(&r->profile.arena);
  free(r);
}

static fp_profile_misses checked_misses(const run *r, fp_cache cache)
{
  fp_profile_misses m = fp_cell_misses(&r->profile, &r->profile.total, &cache);
  assert_true((double)llabs(m.misses - true_misses(r, cache)) <= ceil(m.error));
  assert_int_equal(m.misses, m.compulsory + m.capacity + m.conflict);
  assert_int_equal(m.is_exact, m.error == 0);
  return m;
}

static void full_caches_are_exact_at_the_ends_of_bins(void **state)
{
  (void)state;
  run *r = make_run(1, 0);
  assert_true(checked_misses(r, cache_of(1, 7)).is_exact);
  assert_true(checked_misses(r, cache_of(1, 96)).is_exact);
  assert_false(checked_misses(r, cache_of(1, 99)).is_exact);
  r->profile.lost_threads = 1;
  fp_cache cache = cache_of(1, 96);
  assert_false(fp_cell_misses(&r->profile, &r->profile.total, &cache).is_exact);
  free_run(r);
}

static void approximate_distances_keep_their_bound(void **state)
{
  (void)state;
  run *r = make_run(1, 0.2);
  fp_cache cache = r->profile.levels[r->profile.level_count++] = cache_of(1, 64);
  assert_false(checked_misses(r, cache).is_exact);
  assert_true(checked_misses(r, cache_of(1, 512)).is_exact);
  free_run(r);
}

static void the_model_of_sets_fits_random_lines(void **state)
{
  (void)state;
  run *r = make_run(0, 0);
  fp_cache cache = cache_of(16, 4);
  fp_profile_misses m = checked_misses(r, cache);
  assert_true(m.is_modelled && !m.is_exact);
  assert_true(llabs(m.misses - true_misses(r, cache)) < m.misses / 30);
  /* Three others all stay out of a line's set, of two, one time in eight. */
  cache = cache_of(2, 1);
  assert_true(fabs(fp_miss_chance(4, &cache) - 0.875) < 1e-9);
  free_run(r);
}

static void its_error_covers_strides_and_narrows_by_simulated_levels(void **state)
{
  (void)state;
  run *r = make_run(16, 0);
  double alone = checked_misses(r, cache_of(32, 8)).error;
  fp_cache small = r->profile.levels[r->profile.level_count++] = cache_of(32, 6);
  r->profile.total.levels[0] = (fp_level_counts){.misses = true_misses(r, small),
                                                 .full_misses = true_misses(r, cache_of(1, 192))};
  assert_true(checked_misses(r, small).is_exact);
  assert_true(checked_misses(r, cache_of(32, 8)).error < alone);
  free_run(r);
}

/* The model is all but sure that these miss, yet the others could all lie in other sets. */
static void the_model_is_never_exact_where_it_could_be_wrong(void **state)
{
  (void)state;
  fp_bin far = {1 << 20, 1 << 20, 1000};
  fp_profile profile = {.line = LINE,
                        .total = {.accesses = 1000, .shared.distances = {&far, 1, 1}}};
  fp_cache cache = cache_of(64, 8);
  fp_profile_misses m = fp_cell_misses(&profile, &profile.total, &cache);
  assert_true(m.misses == 1000 && !m.is_exact);
  profile.levels[profile.level_count++] = cache_of(64, 4);
  profile.total.levels[0].misses = 500;
  m = fp_cell_misses(&profile, &profile.total, &cache);
  assert_true(m.misses == 500 && !m.is_exact);
  profile.levels[profile.level_count++] = cache_of(128, 8);
  profile.total.levels[1].misses = 500;
  assert_true(fp_cell_misses(&profile, &profile.total, &cache).is_exact);
}

static void private_caches_see_invalidations(void **state)
{
  (void)state;
  fp_bin near = {1, 1, 90}, mine = {1, 1, 30}, truly = {2, 2, 10},
         falsely[] = {{2, 2, 40}, {16, 16, 5}};
  fp_profile profile = {.line = LINE,
                        .threads = 2,
                        .total = {.accesses = 95,
                                  .shared = {.first_touches = 5, .distances = {&near, 1, 1}},
                                  .own = {.first_touches = 10,
                                          .distances = {&mine, 1, 1},
                                          .truly_shared = {&truly, 1, 1},
                                          .falsely_shared = {falsely, 2, 2}}}};
  fp_cache cache = cache_of(1, 8);
  fp_profile_misses m = fp_cell_misses(&profile, &profile.total, &cache);
  assert_true(m.misses == 65 && m.capacity == 5 && m.truly_shared == 10 && m.falsely_shared == 40);
  cache.sharers = 2;
  assert_int_equal(fp_cell_misses(&profile, &profile.total, &cache).misses, 5);
}

/* '@' comes before the byte at Clang's column. */
static void references_are_spelt_as_in_the_source(void **state)
{
  (void)state;
  static const char *const cases[][2] = {{"s += @x[idx[i]] * 2;", "x[idx[i]]"},
                                         {"s += x[@idx[i]];", "idx[i]"},
                                         {"\ta[i][j + 1] @= 0;", "a[i][j + 1]"},
                                         {"if (c) a[i].f @<<= 1;", "a[i].f"},
                                         {"t = m->rows[i].@v[k];", "m->rows[i].v"},
                                         {"t = @m->rows[i].v[k];", "m->rows[i].v[k]"},
                                         {"t = @all[i]->size;", "all[i]"},
                                         {"p = p->@next->next;", "p->next"},
                                         {"*p++ @= *q++;", "*p++"},
                                         {"*p++ = @*q++;", "*q++"},
                                         {"s = a * @*(b + i);", "*(b + i)"},
                                         {"s = @*(int *)p;", "*(int *)p"},
                                         {"count[key[i]]@++;", "count[key[i]]"},
                                         {"@--n->refs;", "n->refs"},
                                         {"(*rows)[i] @= 1;", "(*rows)[i]"},
                                         {"@memcpy(a, b, n);", "memcpy(a, b, n)"},
                                         {"s = @AT(i, j) + 1;", "AT(i, j)"},
                                         {"größe[i] @= 1;", "größe[i]"},
                                         {"s = @a[i +", ""},
                                         {"  j] @= 1;", ""},
                                         {"@= 1;", ""},
                                         {"short@", ""}};
  for (size_t i = 0; i < FP_LENGTH(cases); i++) {
    fp_arena arena = {0};
    int at = (int)strcspn(cases[i][0], "@");
    fp_code_place place = {
        .column = at + 1,
        .text = fp_arena_printf(&arena, "%.*s%s", at, cases[i][0], cases[i][0] + at + 1)};
    fp_excerpt found = fp_access_spelling(&place);
    assert_string_equal(
        fp_arena_printf(&arena, "%.*s", (int)found.length, found.length ? found.start : ""),
        cases[i][1]);
    fp_arena_clear(&arena);
  }
}

static void other_encodings_are_written_byte_for_byte(void **state)
{
  (void)state;
  fp_error error = {0};
  char *text = fp_profile_text(&(fp_profile){.command = "caf\xe9 \"1\""}, &error);
  assert_non_null(strstr(text, "\"caf? \\\"1\\\"\""));
  free(text);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(full_caches_are_exact_at_the_ends_of_bins),
      cmocka_unit_test(approximate_distances_keep_their_bound),
      cmocka_unit_test(the_model_of_sets_fits_random_lines),
      cmocka_unit_test(its_error_covers_strides_and_narrows_by_simulated_levels),
      cmocka_unit_test(the_model_is_never_exact_where_it_could_be_wrong),
      cmocka_unit_test(private_caches_see_invalidations),
      cmocka_unit_test(references_are_spelt_as_in_the_source),
      cmocka_unit_test(other_encodings_are_written_byte_for_byte)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
