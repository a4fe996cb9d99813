/* The trace against loops written out in C, and the caches against a naive LRU stack. */
#include "c/source/source.h"
#include "random_nest.h"
#include "region/bind.h"
#include "region/layout.h"
#include "simulate/simulate.h"
#include "simulate/trace.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
  const fp_reference *reference;
  int64_t first_iterator, subscripts[FP_MAX_RANK];
} event;

typedef struct {
  fp_arena arena;
  FP_LIST(event) events;
} recording;

static void record(const fp_access *access, void *user)
{
  recording *r = user;
  event e = {
      access->reference, access->reference->statement->depth ? access->iterators[0] : 0, {0}};
  memcpy(e.subscripts, access->subscripts, access->reference->array->rank * sizeof(int64_t));
  assert_true(FP_PUSH(&r->arena, r->events, e));
}

static recording trace(const fp_region *region)
{
  recording r = {0};
  fp_error error = {0};
  if (!fp_trace(region, record, &r, &error))
    fail_msg("%s", error.message);
  return r;
}

/* One statement in "i" downwards and "j" upwards, whose last access is a write. */
static fp_region *nest(isl_ctx *isl, const char *domain, const char *const *accesses)
{
  fp_region *region = fp_region_new(isl, "f", "f.c", (fp_position){1, 1});
  fp_array *array = fp_region_add_array(region, "A", 8, 1);
  fp_loop *loop = fp_region_add_loop(region, fp_region_add_loop(region, NULL, "i", -1), "j", 1);
  fp_statement *statement =
      fp_region_add_statement(region, loop, isl_set_read_from_str(isl, domain));
  for (; *accesses; accesses++)
    fp_region_add_reference(region, statement, array, accesses[1] ? FP_READ : FP_WRITE, *accesses,
                            isl_map_read_from_str(isl, *accesses));
  assert_true(fp_region_finish(region));
  return region;
}

static const char odd_domain[] = "{ [i, j] : -9 <= i < 30 and i mod 3 = 1 and i <= j < 40 }";
static const char *const odd_accesses[] = {
    "{ [i, j] -> [floor(j / 4)] }",
    "{ [i, j] -> [5j] : j < 2i }",
    "{ [i, j] -> [i] : j mod 2 = 0; [i, j] -> [90 - j] : j mod 2 = 1 }",
    "{ [i, j] -> [0] : j < i }",
    "{ [i, j] -> [(i + j) mod 7] }",
    NULL};

static void expect(const recording *r, size_t *next, unsigned reference, int i, int subscript)
{
  assert_true(*next < r->events.count);
  const event *e = &r->events.items[(*next)++];
  assert_int_equal(e->reference->index, reference);
  assert_int_equal(e->first_iterator, i);
  assert_int_equal(e->subscripts[0], subscript);
}

static void traces_floors_pieces_and_partial_accesses(void **state)
{
  fp_region *region = nest(*state, odd_domain, odd_accesses);
  recording r = trace(region);
  size_t next = 0;
  for (int i = 28; i >= -9; i -= 3)
    for (int j = i; j < 40; j++) {
      expect(&r, &next, 0, i, (j + 12) / 4 - 3);
      if (j < 2 * i)
        expect(&r, &next, 1, i, 5 * j);
      expect(&r, &next, 2, i, j % 2 ? 90 - j : i);
      expect(&r, &next, 4, i, (i + j + 21) % 7);
    }
  assert_int_equal(next, r.events.count);
  fp_arena_clear(&r.arena);
  fp_region_free(region);
}

typedef struct {
  int64_t line;
  const fp_reference *dirtied_by;
} stacked_line;

/* Keep every line ever seen in order of use. A line is in the cache while fewer than "ways" lines
 * of its set lie above it; one that is not was written back if dirty, as all are at the end. */
static fp_simulated_counts *naive_lru(const fp_region *region, recording *r,
                                      const fp_placement *places, fp_cache cache)
{
  fp_simulated_counts *traffic =
      FP_NEW_ARRAY(&r->arena, fp_simulated_counts, region->references.count);
  stacked_line *stack = FP_NEW_ARRAY(&r->arena, stacked_line, r->events.count + 1);
  int64_t sets = cache.bytes / cache.line / cache.ways;
  size_t height = 0;
  for (size_t t = 0; t < r->events.count; t++) {
    const event *e = &r->events.items[t];
    const fp_placement *place = &places[e->reference->array->index];
    int64_t address = place->base;
    for (unsigned d = 0; d < e->reference->array->rank; d++)
      address += place->strides[d] * e->subscripts[d];
    stacked_line used = {address / cache.line, NULL};
    size_t depth = 0;
    int64_t rivals = 0;
    for (; depth < height && stack[depth].line != used.line; depth++)
      rivals += stack[depth].line % sets == used.line % sets;
    bool is_new = depth == height;
    bool misses = is_new || rivals >= cache.ways;
    bool too_far = !is_new && (int64_t)depth >= sets * cache.ways;
    fp_simulated_counts *own = &traffic[e->reference->index];
    own->accesses++;
    own->misses += misses;
    own->compulsory += is_new;
    own->capacity += too_far;
    own->conflict += misses - is_new - too_far;
    if (!misses)
      used = stack[depth];
    else if (!is_new && stack[depth].dirtied_by)
      traffic[stack[depth].dirtied_by->index].write_backs++;
    if (e->reference->kind == FP_WRITE && !used.dirtied_by)
      used.dirtied_by = e->reference;
    height += is_new;
    memmove(stack + 1, stack, depth * sizeof *stack);
    stack[0] = used;
  }
  for (size_t depth = 0; depth < height; depth++)
    if (stack[depth].dirtied_by)
      traffic[stack[depth].dirtied_by->index].write_backs++;
  return traffic;
}

static void compare_on(const fp_region *region, recording *r, const fp_machine *machine)
{
  fp_error error = {0};
  const fp_placement *places = fp_region_layout(region, machine->align, &r->arena, &error);
  const fp_simulation *result = fp_simulate(region, machine, &r->arena, &error);
  assert_string_equal(error.message, "");
  assert_int_equal(result->accesses, r->events.count);
  for (unsigned level = 0; level < machine->level_count; level++)
    assert_memory_equal(result->caches[level].references,
                        naive_lru(region, r, places, machine->caches[level]),
                        region->references.count * sizeof(fp_simulated_counts));
}

#define CACHE(sets, associativity, line_bytes)                                                     \
  {.bytes = (int64_t)(sets) * (associativity) * (line_bytes),                                      \
   .line = (line_bytes),                                                                           \
   .ways = (associativity)}

/* Repeated iterations are dropped only where every level has enough ways, so some machines do. */
static void compare_with_naive_lru(const fp_region *region)
{
  static const fp_machine machines[] = {
      {.caches = {CACHE(1, 1, 32), CACHE(4, 1, 32), CACHE(3, 2, 32), CACHE(5, 3, 16)},
       .cache_count = 4,
       .level_count = 4,
       .align = 8},
      {.caches = {CACHE(1, 4, 64), CACHE(2, 4, 64)},
       .cache_count = 2,
       .level_count = 2,
       .align = 64},
      {.caches = {CACHE(1, 12, 32), CACHE(3, 12, 64), CACHE(1024, 16, 64)},
       .cache_count = 3,
       .level_count = 3,
       .align = 256},
  };
  recording r = trace(region);
  for (size_t i = 0; i < FP_LENGTH(machines); i++)
    compare_on(region, &r, &machines[i]);
  fp_arena_clear(&r.arena);
}

static void caches_match_a_naive_stack(void **state)
{
  static const char *const regular[] = {"{ [i, j] -> [j + 1] }", "{ [i, j] -> [300 - j] : i > 7 }",
                                        "{ [i, j] -> [floor(i / 2)] }", "{ [i, j] -> [9i + j] }",
                                        NULL};
  const char *const *cases[] = {odd_accesses, regular};
  for (size_t i = 0; i < FP_LENGTH(cases); i++) {
    fp_region *region = nest(*state, odd_domain, cases[i]);
    compare_with_naive_lru(region);
    fp_region_free(region);
  }
}

static void an_empty_domain_has_no_accesses(void **state)
{
  fp_region *region = nest(*state, "{ [i, j] : 0 <= i < j < 0 }", odd_accesses);
  assert_int_equal(trace(region).events.count, 0);
  compare_with_naive_lru(region);
  fp_region_free(region);
}

static void random_nests_match_a_naive_stack(void **state)
{
  fp_error error = {0};
  fp_options *options = fp_options_new();
  fp_options_set(options, "param", "n=9", &error);
  fp_options_set(options, "param", "m=11", &error);
  for (uint64_t seed = 0; seed < 60; seed++) {
    char *kernel = random_nest_kernel(seed, NEST_ALL);
    fp_source source = {.path = "random.c", .contents = kernel};
    fp_unit unit = {0};
    bool found = false;
    if (!fp_source_read(*state, &source, options, &unit, &found, &error) || !unit.regions.count)
      fail_msg("no region in\n%s%s", kernel, error.message);
    for (size_t i = 0; i < unit.regions.count; i++) {
      const fp_region *region = unit.regions.items[i];
      fp_region *bound = fp_region_bind(region, region->parameters.items, &error);
      assert_string_equal(error.message, "");
      compare_with_naive_lru(bound);
      fp_region_free(bound);
    }
    fp_unit_clear(&unit);
    free(kernel);
  }
  fp_options_free(options);
}

static int start_isl(void **state)
{
  *state = fp_isl_context_new();
  return *state == NULL;
}

static int stop_isl(void **state)
{
  isl_ctx_free(*state);
  return 0;
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(traces_floors_pieces_and_partial_accesses),
      cmocka_unit_test(caches_match_a_naive_stack),
      cmocka_unit_test(random_nests_match_a_naive_stack),
      cmocka_unit_test(an_empty_domain_has_no_accesses),
  };
  return cmocka_run_group_tests(tests, start_isl, stop_isl);
}
