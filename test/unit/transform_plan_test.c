/* Plans against brute force. Both orders are run on hashes in place of numbers, so the final
 * memories agree only if every instance read what it reads in the source. */
#include "c/source/source.h"
#include "optimize/loops/planner.h"
#include "optimize/loops/verify.h"
#include "random_nest.h"
#include "random_stencil.h"
#include "region/relations.h"
#include "support/budget.h"

#include <isl/id.h>
#include <isl/point.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SLOTS = 1 << 16, MAX_TIME = 32 };

typedef struct {
  long time[MAX_TIME];
  isl_point *point;
} instance;

typedef struct {
  isl_map *map;
  isl_pw_multi_aff *function;
} solved_access;

typedef struct {
  const fp_region *region;
  const fp_plan *plan; /* NULL for the source */
  fp_arena arena;
  FP_LIST(instance) instances;
  FP_LIST(solved_access) solved;
  uint64_t *addresses, *values; /* a hash table */
  uint64_t digest;              /* of all values written, each with its instance */
} execution;

static uint64_t mix(uint64_t hash, uint64_t more)
{
  hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
  return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U + 1;
}

static long integer(isl_val *take)
{
  assert_true(isl_val_is_int(take) == isl_bool_true);
  long value = isl_val_get_num_si(take);
  isl_val_free(take);
  return value;
}

static isl_pw_multi_aff *solve(execution *run, isl_map *access)
{
  for (size_t i = 0; i < run->solved.count; i++)
    if (run->solved.items[i].map == access)
      return run->solved.items[i].function;
  isl_pw_multi_aff *function = isl_pw_multi_aff_from_map(isl_map_copy(access));
  assert_true(FP_PUSH(&run->arena, run->solved, (solved_access){access, function}));
  return function;
}

static uint64_t *cell(execution *run, isl_map *access, isl_point *point)
{
  uint64_t address = 1;
  for (const char *name = isl_map_get_tuple_name(access, isl_dim_out); *name; name++)
    address = mix(address, *name);
  for (int d = 0; d < isl_map_dim(access, isl_dim_out); d++)
    address = mix(address, integer(isl_pw_aff_eval(isl_pw_multi_aff_get_at(solve(run, access), d),
                                                   isl_point_copy(point))));
  size_t slot = (address >> 32) % SLOTS;
  while (run->addresses[slot] && run->addresses[slot] != address)
    slot = (slot + 1) % SLOTS;
  if (!run->addresses[slot])
    run->addresses[slot] = run->values[slot] = address;
  return &run->values[slot];
}

static isl_map *access_of(const execution *run, const fp_reference *reference)
{
  for (size_t i = 0; run->plan && i < run->plan->redirections.count; i++)
    if (run->plan->redirections.items[i].reference == reference)
      return run->plan->redirections.items[i].access;
  return reference->access;
}

/* An arm of a "?:" on iterators is read only by some instances. */
static bool happens(execution *run, isl_map *access, isl_point *point)
{
  if (isl_map_dim(access, isl_dim_out) == 0)
    return true;
  isl_val *first =
      isl_pw_aff_eval(isl_pw_multi_aff_get_at(solve(run, access), 0), isl_point_copy(point));
  bool is_defined = isl_val_is_nan(first) == isl_bool_false;
  isl_val_free(first);
  return is_defined;
}

static void run_statement(execution *run, const fp_statement *statement, isl_point *point)
{
  uint64_t value = mix(1, statement->index);
  for (unsigned d = 0; d < statement->depth; d++)
    value = mix(value, integer(isl_point_get_coordinate_val(point, isl_dim_set, d)));
  /* Writes to arrays take in the old value too, which checks their order among themselves. */
  const fp_reference_list lists[] = {statement->scalars, statement->references};
  for (size_t l = 0; l < FP_LENGTH(lists); l++)
    for (size_t r = 0; r < lists[l].count; r++) {
      if (!happens(run, lists[l].items[r]->access, point))
        continue;
      uint64_t *place = cell(run, access_of(run, lists[l].items[r]), point);
      if (lists[l].items[r]->array->rank || lists[l].items[r]->kind == FP_READ)
        value = mix(value, *place);
      if (lists[l].items[r]->kind == FP_WRITE)
        *place = value;
    }
  run->digest += value;
}

static void run_instance(execution *run, isl_point *point)
{
  isl_space *space = isl_point_get_space(point);
  const char *name = isl_space_get_tuple_name(space, isl_dim_set);
  if (name[0] == 'S')
    run_statement(run, run->region->statements.items[strtol(name + 1, NULL, 10)], point);
  for (size_t i = 0; run->plan && i < run->plan->copies.count; i++) {
    const fp_copy *copy = &run->plan->copies.items[i];
    if (strcmp(copy->name, name) == 0)
      *cell(run, copy->to, point) = *cell(run, copy->from, point);
  }
  isl_space_free(space);
}

static isl_stat add_instance(isl_point *timed, void *user)
{
  execution *run = user;
  isl_space *pair = isl_space_unwrap(isl_point_get_space(timed));
  isl_size depth = isl_space_dim(pair, isl_dim_in), times = isl_space_dim(pair, isl_dim_out);
  instance added = {.point = isl_point_zero(isl_space_domain(pair))};
  assert_true(times <= MAX_TIME);
  for (int p = 0; p < (int)run->region->parameters.count; p++)
    added.point = isl_point_set_coordinate_val(
        added.point, isl_dim_param, p, isl_point_get_coordinate_val(timed, isl_dim_param, p));
  for (int d = 0; d < depth; d++)
    added.point = isl_point_set_coordinate_val(added.point, isl_dim_set, d,
                                               isl_point_get_coordinate_val(timed, isl_dim_set, d));
  for (int t = 0; t < times; t++)
    added.time[t] = integer(isl_point_get_coordinate_val(timed, isl_dim_set, depth + t));
  isl_point_free(timed);
  assert_true(FP_PUSH(&run->arena, run->instances, added));
  return isl_stat_ok;
}

static int by_time(const void *a, const void *b)
{
  const instance *first = a, *second = b;
  for (int t = 0; t < MAX_TIME; t++)
    if (first->time[t] != second->time[t])
      return first->time[t] < second->time[t] ? -1 : 1;
  return 0;
}

/* Mix in what each scalar holds at the end. "sizes" (taken) is a point of the parameters. */
static void digest_scalars(execution *run, isl_set *sizes)
{
  isl_point *nowhere = isl_point_zero(isl_space_set_alloc(run->region->isl, 0, 0));
  for (size_t s = 0; s < run->region->scalar_references.count; s++) {
    const fp_reference *reference = run->region->scalar_references.items[s];
    uint64_t value = *cell(run, reference->access, nowhere);
    for (size_t i = 0; run->plan && i < run->plan->final_values.count; i++) {
      const fp_final_value *final = &run->plan->final_values.items[i];
      isl_set *element =
          isl_set_intersect_params(isl_set_copy(final->element), isl_set_copy(sizes));
      isl_map *same = isl_map_identity(isl_space_map_from_set(isl_set_get_space(element)));
      isl_point *point = isl_set_sample_point(element);
      if (final->scalar == reference->array && isl_point_is_void(point) == isl_bool_false) {
        value = *cell(run, same, point);
        isl_pw_multi_aff_free(run->solved.items[--run->solved.count].function);
      }
      isl_point_free(point);
      isl_map_free(same);
    }
    run->digest += reference->array->is_temporary ? 0 : mix(s, value);
  }
  isl_point_free(nowhere);
  isl_set_free(sizes);
}

/* Run "schedule" (taken) with the first size at "size", the next one larger, and so on. */
static uint64_t execute(const fp_region *region, const fp_plan *plan, isl_schedule *schedule,
                        int size)
{
  execution run = {.region = region, .plan = plan};
  run.addresses = FP_NEW_ARRAY(&run.arena, uint64_t, SLOTS);
  run.values = FP_NEW_ARRAY(&run.arena, uint64_t, SLOTS);
  isl_set *sizes = isl_set_universe(fp_region_parameter_space(region));
  for (size_t p = 0; p < region->parameters.count; p++)
    sizes = isl_set_fix_si(sizes, isl_dim_param, p, size + (int)p);
  isl_union_map *times = isl_union_map_intersect_domain(isl_schedule_get_map(schedule),
                                                        isl_schedule_get_domain(schedule));
  isl_union_set *timed = isl_union_set_align_params(
      isl_union_map_wrap(isl_union_map_intersect_params(times, isl_set_copy(sizes))),
      fp_region_parameter_space(region));
  assert_true(isl_union_set_foreach_point(timed, add_instance, &run) == isl_stat_ok);
  isl_union_set_free(timed);
  isl_schedule_free(schedule);

  if (run.instances.count)
    qsort(run.instances.items, run.instances.count, sizeof(instance), by_time);
  for (size_t i = 0; i < run.instances.count; i++) {
    run_instance(&run, run.instances.items[i].point);
    isl_point_free(run.instances.items[i].point);
  }
  digest_scalars(&run, sizes);
  for (size_t i = 0; i < run.solved.count; i++)
    isl_pw_multi_aff_free(run.solved.items[i].function);
  fp_arena_clear(&run.arena);
  return run.digest;
}

static isl_schedule_node *reverse_band(isl_schedule_node *band)
{
  isl_multi_union_pw_aff *time = isl_schedule_node_band_get_partial_schedule(band);
  return isl_schedule_node_insert_partial_schedule(isl_schedule_node_delete(band),
                                                   isl_multi_union_pw_aff_neg(time));
}

/* A loop that carries no dependence may as well run backwards. */
static isl_schedule_node *reverse_if_vector(isl_schedule_node *node, void *user)
{
  (void)user;
  if (isl_schedule_node_get_type(node) != isl_schedule_node_mark)
    return node;
  return isl_schedule_node_parent(reverse_band(isl_schedule_node_child(node, 0)));
}

typedef struct {
  isl_ctx *isl;
  fp_unit unit;
  fp_machine machine;
  fp_options options;
} fixture;

/* A machine so small that a few iterations fill several tiles. */
static fixture read_kernel(const char *text)
{
  fixture self = {.isl = fp_isl_context_new(),
                  .machine = {.caches = {{.name = "L1", .bytes = 416, .line = 16, .ways = 26},
                                         {.name = "L2", .bytes = 4096, .line = 16, .ways = 256}},
                              .cache_count = 2,
                              .align = 16,
                              .vector_bytes = 32,
                              .vector_registers = 16}};
  fp_error error = {0};
  bool found = false;
  if (!fp_source_read(self.isl, &(fp_source){.path = "kernel.c", .contents = text}, &self.options,
                      &self.unit, &found, &error))
    fail_msg("%s", error.message);
  return self;
}

static const fp_region *only_region(const fixture *self)
{
  if (self->unit.regions.count != 1 || !self->unit.regions.items)
    abort();
  return self->unit.regions.items[0];
}

static void clear(fixture *self)
{
  fp_unit_clear(&self->unit);
  isl_ctx_free(self->isl);
}

static fp_plan *plan_for(const fixture *self, const fp_region *region)
{
  fp_plan *plan = fp_plan_region(
      region, &self->machine, &self->options,
      &(fp_back_end){.buffer_bytes = 4096, .expands_scalars = true, .sets_final_values = true});
  assert_non_null(plan);
  return plan;
}

typedef struct {
  unsigned changed, tiled, jammed, distributed, packed, wavefronts, time_tiled, expanded, split;
} tally;

static void check_with_cache(const char *text, int64_t factor, tally *seen)
{
  fixture self = read_kernel(text);
  self.machine.caches[0].bytes *= factor;
  self.machine.caches[0].ways *= factor;
  for (size_t r = 0; r < self.unit.regions.count; r++) {
    const fp_region *region = self.unit.regions.items[r];
    fp_plan *plan = plan_for(&self, region);
    for (size_t i = 0; i < plan->decisions.count; i++) {
      const char *said = plan->decisions.items[i].text;
      if (strstr(said, "proved"))
        fail_msg("the search chose an illegal order for\n%s", text);
      seen->changed += plan->decisions.items[i].is_changed;
      seen->expanded += strstr(said, "its own") != NULL;
      seen->split += strstr(said, "split") != NULL;
      seen->tiled += strstr(said, "tiled") != NULL;
      seen->wavefronts += strstr(said, "run at once") != NULL;
      seen->time_tiled += strstr(said, "each sweep") != NULL;
      seen->jammed += strstr(said, "jammed") != NULL;
      seen->distributed += strstr(said, "distributed") != NULL;
    }
    seen->packed += plan->copies.count;
    for (int size = 1; plan->schedule && size <= 19; size += 18) {
      isl_schedule *reversed = isl_schedule_map_schedule_node_bottom_up(
          isl_schedule_copy(plan->schedule), reverse_if_vector, NULL);
      if (execute(region, NULL, fp_region_schedule(region), size) !=
          execute(region, plan, reversed, size))
        fail_msg("the plan changes the result at size %d of\n%s", size, text);
    }
    fp_plan_free(plan);
  }
  clear(&self);
}

static void check_kernel(const char *text, tally *seen)
{
  check_with_cache(text, 1, seen);
}

static void random_plans_respect_dependences(void **state)
{
  (void)state;
  static const unsigned features[] = {
      NEST_ALL, NEST_DEEP | NEST_TRANSPOSED | NEST_IMPERFECT | NEST_TRIANGULAR,
      NEST_TRANSPOSED | NEST_SHIFTED | NEST_DOWNWARD | NEST_STRIDES | NEST_IMPERFECT};
  const char *more = getenv("FOOTPRINT_RANDOM_NESTS");
  uint64_t count = more ? strtoull(more, NULL, 10) : 90;
  tally seen = {0};
  for (uint64_t seed = 0; seed < count; seed++) {
    char *text = random_nest_kernel(seed, features[seed % FP_LENGTH(features)]);
    check_kernel(text, &seen);
    free(text);
  }
  print_message("changed %u, tiled %u, jammed %u, distributed %u, packed %u\n", seen.changed,
                seen.tiled, seen.jammed, seen.distributed, seen.packed);
  assert_true(seen.changed >= 10 && seen.tiled && seen.jammed && seen.distributed);
}

static void random_stencils_respect_dependences(void **state)
{
  (void)state;
  const char *more = getenv("FOOTPRINT_RANDOM_STENCILS");
  uint64_t count = more ? strtoull(more, NULL, 10) : 30;
  tally seen = {0};
  for (uint64_t seed = 0; seed < count; seed++) {
    char *text = random_stencil(seed);
    check_kernel(text, &seen);
    free(text);
  }
  print_message("wavefronts %u, time tiled %u\n", seen.wavefronts, seen.time_tiled);
  assert_true(seen.wavefronts >= 4 && seen.time_tiled >= 4);
}

#define KERNEL(body) "void f(int n, double A[n][n], double B[n][n], double C[n][n]) {" body "}"
#define FOR(i, low, high) "for (int " #i " = " #low "; " #i " < " #high "; " #i "++) "

static void copies_deliver_the_right_elements(void **state)
{
  (void)state;
  static const char *const kernels[] = {
      /* The product does not bound m, which may then be negative. */
      "void f(int n, int m, double A[n][n], double B[n][n], double C[n][n]) {" FOR(
          i, 0, m) "C[0][i] = 0;" FOR(i, 0, n) FOR(j, 0, n)
          FOR(k, 0, n) "C[i][j] += A[i][k] * B[j][k]; }",
      KERNEL(FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) "C[i][j] += A[i][k] * B[j][k];"),
      KERNEL(FOR(i, 1, n) FOR(j, 0, i) FOR(k, 2, n) "C[i][j] += A[i][k] * A[j][k];"),
      KERNEL(FOR(i, 0, n) "for (int j = n - 1; j >= 0; j--)" FOR(
          k, 0, n) "C[i][j] += A[i][k] * B[j][k] + A[j][k];")};
  for (size_t i = 0; i < FP_LENGTH(kernels); i++) {
    tally seen = {0};
    check_kernel(kernels[i], &seen);
    assert_true(seen.packed);
  }
}

/* isl simplifies the filters of these parts until they overlap outside the domain. */
static void ragged_splits_pass_the_last_check(void **state)
{
  (void)state;
  tally seen = {0};
  check_kernel(
      KERNEL(FOR(j, 2,
                 n) "for (int k = j > 3 ? j - 2 : 1; k < n; k++) if (k != 3) A[0][k] -= C[0][k];"),
      &seen);
  assert_true(seen.jammed);
}

static void sums_over_two_loops_keep_their_order(void **state)
{
  (void)state;
  static const char *const kernels[] = {
      KERNEL(FOR(y, 4, n) FOR(x, 7, n) FOR(v, 0, 5)
                 FOR(u, 0, 8) "C[y][x] += A[y - v][x - u] * B[v][u];"),
      KERNEL(FOR(i, 0, n) FOR(k, 0, n) FOR(l, 0, n) "C[0][i] += A[l][i] * B[k][l];")};
  tally seen = {0};
  for (size_t i = 0; i < FP_LENGTH(kernels); i++)
    check_kernel(kernels[i], &seen);
  assert_int_equal(seen.changed, FP_LENGTH(kernels));
}

#define SUM_INTO(finish)                                                                           \
  FOR(i, 0, n) FOR(j, 0, n) "{ s = 0;" FOR(k, 0, n) "s += A[i][k] * B[k][j];" finish "}"
#define WITH_SCALARS(body)                                                                         \
  "double f(int n, double A[n][n], double B[n][n], double C[n][n]) {"                              \
  "double s = 1, t = 2;" body "return s + t; }"

static void expanded_scalars_keep_their_values(void **state)
{
  (void)state;
  static const char *const kernels[] = {
      WITH_SCALARS(SUM_INTO("C[i][j] += s;")),
      WITH_SCALARS(FOR(i, 0, n) "for (int j = n - 1; j > 0; j--) { s = 0;" FOR(
          k, 0, i) "{ C[k][j] += B[i][j] * A[i][k]; s += B[k][j] * A[i][k]; } C[i][j] += s; }"),
      WITH_SCALARS(FOR(j, 1, n) "{ s = t = 0;" FOR(
          i, 0, n) "{ C[i][j] = A[i][j] + s * t; t = s; s = "
                   "C[i][j]; } }" FOR(j, 5, n) "{ s = 0;" FOR(
                       i, 0, n) "{ s += A[i][j]; B[i][j] = s; } }")};
  for (size_t i = 0; i < FP_LENGTH(kernels); i++) {
    tally seen = {0};
    check_kernel(kernels[i], &seen);
    assert_true(seen.expanded);
  }
}

static void scalars_that_outlive_an_iteration_stay(void **state)
{
  (void)state;
  static const char *const kernels[] = {
      WITH_SCALARS(SUM_INTO("C[i][j] += s;") "C[0][0] = s;"),
      WITH_SCALARS(
          FOR(j, 0, n) "{ if (j != 5) s = 0;" FOR(i, 0, n) "{ s += A[i][j]; B[i][j] = s; } }"),
      WITH_SCALARS(FOR(j, 0, n) "{ if (A[0][j] > 0) s = 0;" FOR(i, 0, n) "B[i][j] = s; }"),
      WITH_SCALARS(FOR(j, 0, n) "{" FOR(i, 0, n) "B[i][j] = s; s = A[0][j]; }")};
  tally seen = {0};
  for (size_t i = 0; i < FP_LENGTH(kernels); i++)
    check_kernel(kernels[i], &seen);
  assert_int_equal(seen.expanded, 0);
}

static void triangular_recurrences_are_split(void **state)
{
  (void)state;
  static const char *const kernels[] = {
      KERNEL(FOR(i, 0, n) "{" FOR(j, 0, i) "{" FOR(
          k, 0, j) "A[i][j] -= A[i][k] * A[k][j]; A[i][j] /= A[j][j]; }" FOR(j, i, n)
                 FOR(k, 0, i) "A[i][j] -= A[i][k] * A[k][j]; }"),
      WITH_SCALARS(FOR(i, 0, n) FOR(j, 0, n) "{ s = B[i][j];" FOR(
          k, 0, j) "s -= B[i][k] * A[k][j]; B[i][j] = s / A[j][j]; }")};
  for (size_t i = 0; i < FP_LENGTH(kernels); i++) {
    tally seen = {0};
    check_with_cache(kernels[i], 2, &seen); /* blocks of four would not pay */
    assert_true(seen.split);
  }
}

static bool guard_admits(const fp_plan *plan, int size)
{
  isl_set *at = isl_set_fix_si(isl_set_copy(plan->guard), isl_dim_param, 0, size);
  bool admits = isl_set_is_empty(at) == isl_bool_false;
  isl_set_free(at);
  return admits;
}

static void the_guard_keeps_out_small_sizes(void **state)
{
  (void)state;
  fixture self =
      read_kernel(KERNEL(FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) "C[i][j] += A[i][k] * B[j][k];"));
  fp_plan *plan = plan_for(&self, only_region(&self));
  assert_false(guard_admits(plan, 8));
  assert_true(guard_admits(plan, 200));
  fp_plan_free(plan);
  clear(&self);
}

static isl_schedule_node *band_at(const fp_region *region, unsigned depth)
{
  isl_schedule *source = fp_region_schedule(region);
  isl_schedule_node *node = isl_schedule_get_root(source);
  isl_schedule_free(source);
  for (unsigned d = 0; d <= depth; d++)
    node = isl_schedule_node_child(node, 0);
  return node;
}

static bool is_legal(const fp_region *region, isl_schedule_node *take)
{
  isl_schedule *schedule = isl_schedule_node_get_schedule(take);
  bool legal = fp_schedule_is_legal(region, region, &(fp_plan){0}, schedule);
  isl_schedule_free(schedule);
  isl_schedule_node_free(take);
  return legal;
}

static void the_last_check_refuses_wrong_orders(void **state)
{
  (void)state;
  fixture self = read_kernel(KERNEL(FOR(i, 1, n) FOR(j, 0, n) "A[i][j] = A[i - 1][j];"));
  const fp_region *region = only_region(&self);
  for (unsigned depth = 0; depth < 2; depth++) {
    isl_id *mark = isl_id_alloc(self.isl, FP_MARK_VECTORIZE, NULL);
    assert_true(is_legal(region, band_at(region, depth)));
    assert_int_equal(is_legal(region, reverse_band(band_at(region, depth))), depth);
    assert_int_equal(is_legal(region, isl_schedule_node_insert_mark(band_at(region, depth), mark)),
                     depth);
  }
  clear(&self);
}

static void the_last_check_refuses_a_wrong_copy(void **state)
{
  (void)state;
  fixture self =
      read_kernel(KERNEL(FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) "C[i][j] += A[i][k] * B[j][k];"));
  const fp_region *region = only_region(&self);
  fp_plan *plan = plan_for(&self, region);
  assert_int_equal(plan->copies.count, 1);
  assert_true(fp_schedule_is_legal(region, region, plan, plan->schedule));
  fp_copy *copy = &plan->copies.items[0];
  copy->from = isl_map_neg(copy->from);
  assert_false(fp_schedule_is_legal(region, region, plan, plan->schedule));
  fp_plan_free(plan);
  clear(&self);
}

static void the_last_check_refuses_a_wrong_expansion(void **state)
{
  (void)state;
  fixture self = read_kernel(WITH_SCALARS(SUM_INTO("C[i][j] += s;")));
  const fp_region *region = only_region(&self);
  fp_plan *plan = plan_for(&self, region);
  assert_int_equal(plan->final_values.count, 1);
  assert_true(fp_schedule_is_legal(region, region, plan, plan->schedule));
  plan->final_values.count--;
  assert_false(fp_schedule_is_legal(region, region, plan, plan->schedule));
  plan->final_values.count++;
  plan->redirections.count--;
  assert_false(fp_schedule_is_legal(region, region, plan, plan->schedule));
  plan->redirections.count++;
  fp_plan_free(plan);
  clear(&self);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_plans_respect_dependences),
                                     cmocka_unit_test(random_stencils_respect_dependences),
                                     cmocka_unit_test(copies_deliver_the_right_elements),
                                     cmocka_unit_test(ragged_splits_pass_the_last_check),
                                     cmocka_unit_test(sums_over_two_loops_keep_their_order),
                                     cmocka_unit_test(expanded_scalars_keep_their_values),
                                     cmocka_unit_test(scalars_that_outlive_an_iteration_stay),
                                     cmocka_unit_test(triangular_recurrences_are_split),
                                     cmocka_unit_test(the_guard_keeps_out_small_sizes),
                                     cmocka_unit_test(the_last_check_refuses_a_wrong_expansion),
                                     cmocka_unit_test(the_last_check_refuses_wrong_orders),
                                     cmocka_unit_test(the_last_check_refuses_a_wrong_copy)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
