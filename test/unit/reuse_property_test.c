/* Every formula of the reuse stage against the trace of seeded random nests. */
#include "c/source/source.h"
#include "formula_text.h"
#include "model/reuse/analysis.h"
#include "model/reuse/sizes.h"
#include "random_nest.h"
#include "region/bind.h"
#include "simulate/trace.h"
#include "support/budget.h"
#include "support/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <isl/space.h>

typedef struct {
  const fp_reference *reference; /* of the symbolic region */
  int64_t iterators[FP_MAX_DEPTH];
  long element; /* the position of the first access to it */
  int64_t subscripts[FP_MAX_RANK];
} event;

typedef struct {
  const fp_formula *formula;
  fp_cases cases;
} printed;

typedef struct {
  const char *source;
  const fp_reuse_analysis *analysis;
  isl_set *sizes;
  fp_arena arena;
  FP_LIST(event) trace;
  FP_LIST(printed) texts; /* of the analysis */
  long checked, unknown;
} run;

static void record(const fp_access *access, void *user)
{
  run *r = user;
  event next = {r->analysis->region->references.items[access->reference->index], {0}, 0, {0}};
  memcpy(next.iterators, access->iterators, next.reference->statement->depth * sizeof(int64_t));
  memcpy(next.subscripts, access->subscripts, next.reference->array->rank * sizeof(int64_t));
  const event *trace = r->trace.items;
  while (next.element < (long)r->trace.count &&
         (trace[next.element].reference->array != next.reference->array ||
          memcmp(trace[next.element].subscripts, next.subscripts, sizeof next.subscripts) != 0))
    next.element++;
  assert_true(FP_PUSH(&r->arena, r->trace, next));
}

static isl_set *with_value(isl_set *point, const char *name, int64_t value)
{
  int position = fp_set_add_parameter(&point, name);
  return isl_set_fix_si(point, isl_dim_param, position, (int)value);
}

static isl_set *at_iteration(const run *r, const fp_loop *loop, const event *e)
{
  isl_set *point = isl_set_copy(r->sizes);
  for (; loop; loop = loop->parent)
    point = with_value(point, loop->name, e->iterators[loop->depth]);
  return point;
}

static fp_cases cases_of(run *r, const fp_formula *formula)
{
  for (size_t i = 0; i < r->texts.count; i++)
    if (r->texts.items[i].formula == formula)
      return r->texts.items[i].cases;
  printed next = {formula, fp_formula_cases(formula, &r->arena)};
  assert_true(FP_PUSH(&r->arena, r->texts, next));
  return next.cases;
}

/* Some printed case holds at the point, and each that does has the value. */
static void expect_text(run *r, const fp_formula *formula, isl_set *point, long expected)
{
  fp_cases cases = cases_of(r, formula);
  bool is_covered = false;
  for (const fp_case *one = cases.items; one < cases.items + cases.count; one++) {
    if (one->when && formula_text_value(one->when, point) != 1)
      continue;
    is_covered = true;
    if (!(fabs(formula_text_value(one->value, point) - (double)expected) < 1e-6))
      fail_msg("%s\n%s at %s is not %ld", r->source, one->value, isl_set_to_str(point), expected);
  }
  if (!is_covered)
    fail_msg("%s\nno case of %s at %s", r->source, fp_cases_text(&cases, &r->arena),
             isl_set_to_str(point));
}

static void expect(run *r, const char *what, const fp_formula *formula, isl_set *point,
                   long expected)
{
  fp_wide value = -1;
  bool known = fp_formula_evaluate(formula, point, &value);
  if (!known && (!formula->value || formula->is_partial)) {
    r->unknown++;
    return;
  }
  if (value != expected)
    fail_msg("%s\n%s at %s is %ld, not %ld: %s", r->source, what, isl_set_to_str(point),
             (long)value, expected, isl_pw_qpolynomial_to_str(formula->value));
  if (known && expected)
    expect_text(r, formula, point, expected);
  r->checked++;
}

typedef struct {
  long bytes, elements, references, accesses;
} tally;

/* Tally the accesses from "begin" up to "end" that "chosen" marks, or all if it is NULL. */
static tally count(const run *r, size_t begin, size_t end, const bool *chosen)
{
  tally total = {0};
  bool *seen = calloc(r->trace.count + 1, sizeof *seen);
  for (size_t i = begin; seen && i < end; i++) {
    const event *e = &r->trace.items[i];
    if (chosen && !chosen[i])
      continue;
    total.elements += !seen[e->element];
    total.bytes += seen[e->element] ? 0 : e->reference->array->element_bytes;
    total.references += !fp_reference_is_update(e->reference);
    total.accesses++;
    seen[e->element] = true;
  }
  free(seen);
  return total;
}

static void check_region(run *r, bool *chosen)
{
  const fp_region *region = r->analysis->region;
  tally all = count(r, 0, r->trace.count, NULL);
  expect(r, "the footprint", &r->analysis->totals.bytes, r->sizes, all.bytes);
  expect(r, "the accesses", &r->analysis->totals.accesses, r->sizes, all.accesses);
  for (size_t a = 0; a < region->arrays.count; a++) {
    for (size_t i = 0; i < r->trace.count; i++)
      chosen[i] = r->trace.items[i].reference->array->index == a;
    expect(r, "an array's footprint", &r->analysis->totals.array_bytes[a], r->sizes,
           count(r, 0, r->trace.count, chosen).bytes);
  }
}

static bool in_iteration(const event *e, const fp_loop *loop, const event *of)
{
  return fp_loop_contains(loop, e->reference->statement) &&
         (!loop || memcmp(e->iterators, of->iterators, (loop->depth + 1) * sizeof(int64_t)) == 0);
}

static void check_maximum(run *r, const fp_maximum *maximum, long most)
{
  if (!maximum->count)
    return;
  fp_wide value = 0;
  for (unsigned i = 0; i < maximum->count; i++) {
    fp_wide candidate;
    if (!fp_formula_evaluate(&maximum->candidates[i], r->sizes, &candidate))
      return;
    value = i && value > candidate ? value : candidate;
  }
  if (maximum->is_reached ? value != most : value < most)
    fail_msg("%s\na maximum at %s is %ld, not %ld", r->source, isl_set_to_str(r->sizes),
             (long)value, most);
  r->checked++;
}

static void check_loop(run *r, const fp_loop *loop)
{
  const fp_span_size *cost = r->analysis->table.iterations[loop->index];
  const event *trace = r->trace.items;
  tally most = {0};
  for (size_t begin = 0, end = 1; begin < r->trace.count; begin = end++) {
    if (!fp_loop_contains(loop, trace[begin].reference->statement))
      continue;
    while (end < r->trace.count && in_iteration(&trace[end], loop, &trace[begin]))
      end++;
    tally one = count(r, begin, end, NULL);
    isl_set *point = at_iteration(r, loop, &trace[begin]);
    expect(r, "a working set", &cost->bytes, point, one.bytes);
    expect(r, "an iteration's references", &cost->references, point, one.references);
    isl_set_free(point);
    most.bytes = one.bytes > most.bytes ? one.bytes : most.bytes;
    most.references = one.references > most.references ? one.references : most.references;
  }
  check_maximum(r, &cost->most_bytes, most.bytes);
  check_maximum(r, &cost->most_references, most.references);
}

static const fp_loop *carrier(const event *from, const event *to)
{
  const fp_loop *carrying = NULL;
  for (const fp_loop *loop = fp_common_loop(from->reference->statement, to->reference->statement);
       loop; loop = loop->parent)
    carrying = from->iterators[loop->depth] != to->iterators[loop->depth] ? loop : carrying;
  return carrying;
}

static isl_map *fix_iterators(isl_map *map, enum isl_dim_type type, const event *e)
{
  for (unsigned d = 0; d < e->reference->statement->depth; d++)
    map = isl_map_fix_si(map, type, d, (int)e->iterators[d]);
  return map;
}

static void check_siblings(run *r, const event *from, const event *to, bool *chosen)
{
  const fp_loop *loop = fp_common_loop(from->reference->statement, to->reference->statement);
  unsigned depth = loop ? loop->depth + 1 : 0;
  for (size_t i = 0; i < r->trace.count; i++) {
    const event *e = &r->trace.items[i];
    chosen[i] = in_iteration(e, loop, to) &&
                fp_statement_place(e->reference->statement, depth) >=
                    fp_statement_place(from->reference->statement, depth) &&
                fp_statement_place(e->reference->statement, depth) <=
                    fp_statement_place(to->reference->statement, depth);
  }
  const fp_table_row *row = r->analysis->table.rows.items;
  const fp_table_row *end = row + r->analysis->table.rows.count;
  while (row < end && (row->loop || row->from != from->reference || row->to != to->reference))
    row++;
  assert_true(row < end);
  isl_set *point = at_iteration(r, loop, to);
  expect(r, "the span of siblings", &row->cost->bytes, point,
         count(r, 0, r->trace.count, chosen).bytes);
  isl_set_free(point);
}

static void check_reuse(run *r, size_t first, size_t second, bool *chosen)
{
  const event *from = &r->trace.items[first];
  const event *to = &r->trace.items[second];
  const fp_pairs *pairs = &r->analysis->pairs;
  size_t p = 0;
  while (p < pairs->list.count && (pairs->list.items[p].from != from->reference ||
                                   pairs->list.items[p].to != to->reference ||
                                   pairs->list.items[p].loop != carrier(from, to)))
    p++;
  if (p == pairs->list.count)
    fail_msg("%s\nno pair from %s to %s", r->source, from->reference->text, to->reference->text);
  isl_map *one = isl_map_intersect_params(isl_map_copy(pairs->list.items[p].instances),
                                          isl_set_copy(r->sizes));
  one = fix_iterators(fix_iterators(one, isl_dim_in, from), isl_dim_out, to);
  assert_int_equal(isl_map_is_empty(one), isl_bool_false);
  isl_map_free(one);
  if (!pairs->list.items[p].loop && from->reference->statement != to->reference->statement)
    check_siblings(r, from, to, chosen);
  if (!r->analysis->exact)
    return;
  isl_set *point = at_iteration(r, to->reference->statement->parent, to);
  expect(r, "a distance", &r->analysis->exact[p].distance, point,
         count(r, first, second, NULL).elements);
  expect(r, "a time", &r->analysis->exact[p].time, point, (long)(second - first));
  isl_set_free(point);
}

static isl_stat add_point(isl_point *point, void *total)
{
  ++*(long *)total;
  isl_point_free(point);
  return isl_stat_ok;
}

/* Each reuse in the trace is in its polytope, and the polytopes hold no more points than that. */
static void check_pairs(run *r, bool *chosen)
{
  long reuses = 0;
  for (size_t second = 0; second < r->trace.count; second++) {
    size_t first = second;
    while (first-- > 0 && r->trace.items[first].element != r->trace.items[second].element)
      ;
    if (first < second && reuses++ % 3 == 0)
      check_reuse(r, first, second, chosen);
  }
  long points = 0;
  for (size_t p = 0; p < r->analysis->pairs.list.count; p++) {
    isl_set *pairs = isl_set_intersect_params(
        isl_map_wrap(isl_map_copy(r->analysis->pairs.list.items[p].instances)),
        isl_set_copy(r->sizes));
    isl_set_foreach_point(pairs, add_point, &points);
    isl_set_free(pairs);
  }
  assert_int_equal(points, reuses);
}

/* Check the outermost tile loop's row, with a tile of three iterations that starts at "corner". */
static void check_tiled(run *r, const fp_tiled_table *tiled, const event *corner, bool *chosen)
{
  const int size = 3;
  const fp_tiled_loop *first = &tiled->points[tiled->order[0]];
  const fp_loop *innermost = tiled->points[tiled->count - 1].loop;
  const fp_table_row *row = &tiled->table.rows.items[tiled->table.rows.count - 1];
  if (corner->reference->statement->parent != innermost || row->loop_name != first->origin)
    return;
  int64_t origin = corner->iterators[first->loop->depth];
  for (size_t i = 0; i < r->trace.count; i++) {
    const event *e = &r->trace.items[i];
    int64_t offset = (e->iterators[first->loop->depth] - origin) / first->loop->step;
    chosen[i] = e->reference->statement->parent == innermost &&
                in_iteration(e, tiled->points[0].loop->parent, corner) && offset >= 0 &&
                offset < size;
  }
  isl_set *point = at_iteration(r, tiled->points[0].loop->parent, corner);
  point = with_value(with_value(point, first->origin, origin), first->size, size);
  long unknown = r->unknown; /* the table has only one case */
  expect(r, "a tile", &row->cost->bytes, point, count(r, 0, r->trace.count, chosen).bytes);
  r->unknown = unknown;
  isl_set_free(point);
}

static void check_at(run *r, int n, int m)
{
  const fp_region *region = r->analysis->region;
  fp_parameter *values = FP_NEW_ARRAY(&r->arena, fp_parameter, region->parameters.count);
  r->sizes = isl_set_universe(fp_region_parameter_space(region));
  for (size_t i = 0; i < region->parameters.count; i++) {
    const char *name = region->parameters.items[i].name;
    values[i] = (fp_parameter){name, FP_VALUE_GIVEN, .value = strcmp(name, "n") == 0 ? n : m};
    r->sizes = with_value(r->sizes, name, values[i].value);
  }
  if (isl_set_is_subset(r->sizes, r->analysis->sizes) == isl_bool_true) {
    fp_error error = {0};
    fp_region *bound = fp_region_bind(region, values, &error);
    r->trace.count = 0;
    assert_true(bound && fp_trace(bound, record, r, &error));
    fp_region_free(bound);
    bool *chosen = FP_NEW_ARRAY(&r->arena, bool, r->trace.count);
    check_region(r, chosen);
    for (size_t i = 0; i < region->loops.count; i++)
      check_loop(r, region->loops.items[i]);
    if (r->analysis->has_pairs)
      check_pairs(r, chosen);
    for (size_t t = 0; t < r->analysis->tiled.count; t++)
      for (size_t i = 0; i < r->trace.count; i += 1 + (r->trace.count / 5))
        check_tiled(r, r->analysis->tiled.items[t], &r->trace.items[i], chosen);
  }
  isl_set_free(r->sizes);
}

static void check_nest(run *r, isl_ctx *isl, const fp_options *options)
{
  fp_unit unit = {0};
  fp_error error = {0};
  bool found = false;
  assert_true(fp_source_read(isl, &(fp_source){.path = "nest.c", .contents = r->source}, options,
                             &unit, &found, &error));
  for (size_t i = 0; i < unit.regions.count; i++) {
    fp_reuse_analysis analysis;
    assert_true(fp_analyze_reuse(&analysis, unit.regions.items[i], options));
    r->analysis = &analysis;
    r->texts.count = 0;
    check_at(r, 7, 5);
    check_at(r, 3, 8);
    check_at(r, 2, 2);
    fp_reuse_analysis_clear(&analysis);
    r->analysis = NULL;
  }
  fp_unit_clear(&unit);
}

/* FOOTPRINT_SEEDS multiplies the number of nests, for a longer run. */
static void check_nests(unsigned features, bool exact_distances, long seeds)
{
  const char *factor = getenv("FOOTPRINT_SEEDS");
  seeds *= factor ? strtol(factor, NULL, 10) : 1;
  isl_ctx *isl = fp_isl_context_new();
  run r = {0};
  for (long seed = 1; seed <= seeds; seed++) {
    char *source = random_nest_kernel(seed, features);
    r.source = source;
    check_nest(&r, isl, &(fp_options){.pairs = exact_distances, .tiles = true});
    free(source);
  }
  print_message("%ld values checked, %ld unknown\n", r.checked, r.unknown);
  assert_true(r.checked > 20 * seeds && r.unknown < r.checked / 10);
  fp_arena_clear(&r.arena);
  isl_ctx_free(isl);
}

static void tables_equal_the_trace(void **state)
{
  (void)state;
  check_nests(NEST_ALL, false, 20);
}

static void distances_equal_the_trace(void **state)
{
  (void)state;
  check_nests(NEST_ALL & ~(NEST_DEEP | NEST_SEQUENCES), true, 16);
}

static void distances_in_deep_nests_equal_the_trace(void **state)
{
  (void)state;
  check_nests(NEST_DEEP | NEST_TRIANGULAR | NEST_DOWNWARD | NEST_TRANSPOSED | NEST_SEQUENCES, true,
              8);
}

static void check_source(const char *source)
{
  isl_ctx *isl = fp_isl_context_new();
  run r = {.source = source};
  check_nest(&r, isl, &(fp_options){.tiles = true});
  assert_true(r.checked > 20 && r.unknown == 0);
  fp_arena_clear(&r.arena);
  isl_ctx_free(isl);
}

static void offsets_and_fixed_subscripts_equal_the_trace(void **state)
{
  (void)state;
  check_source("void f(int n, int m, double a[20][20][3], double b[20][20]) {\n"
               "  for (int t = 0; t < 2; t++) {\n"
               "    for (int i = m; i <= n + 3; i++)\n"
               "      for (int j = n + 4; j >= m; j--) {\n"
               "        a[i][j][0] = a[i][j + 2][0] + a[i + 1][j][1] + b[i + 2][j + 1];\n"
               "        a[i][j][1] = a[i][j][0] + a[i + 2][j + 1][2] + b[i][j] + b[j][i];\n"
               "      }\n"
               "    for (int i = m; i < n + 5; i++)\n"
               "      b[i][m] = a[i][m][1] + a[i][n][2];\n"
               "  }\n"
               "}\n");
}

/* A square stencil of 361 points has too many pairs to find them all. */
static void a_huge_stencil_keeps_its_table(void **state)
{
  (void)state;
  enum { WIDTH = 19 };
  fp_text text = {0};
  fp_text_printf(&text,
                 "void f(int n, char a[n][n], char b[n][n]) {\n"
                 "for (int i = 0; i <= n - %d; i++) for (int j = 0; j <= n - %d; j++) b[i][j] = 0",
                 WIDTH, WIDTH);
  for (int k = 0; k < WIDTH * WIDTH; k++)
    fp_text_printf(&text, " + a[i + %d][j + %d]", k / WIDTH, k % WIDTH);
  fp_text_printf(&text, "; }\n");
  char *source = fp_text_finish(&text);
  isl_ctx *isl = fp_isl_context_new();
  fp_unit unit = {0};
  fp_error error = {0};
  bool found = false;
  fp_options options = {0};
  assert_true(fp_source_read(isl, &(fp_source){.path = "nest.c", .contents = source}, &options,
                             &unit, &found, &error));
  fp_reuse_analysis analysis;
  assert_true(fp_analyze_reuse(&analysis, unit.regions.items[0], &options));
  assert_true(analysis.has_pairs && analysis.pairs.is_partial);
  const fp_table_row *outermost = &analysis.table.rows.items[analysis.table.rows.count - 1];
  assert_string_equal(outermost->loop_name, "i");
  fp_cases cases = fp_formula_cases(&outermost->cost->bytes, &analysis.arena);
  assert_string_equal(fp_cases_text(&cases, &analysis.arena), "20*n - 18");
  fp_reuse_analysis_clear(&analysis);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
  free(source);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(offsets_and_fixed_subscripts_equal_the_trace),
      cmocka_unit_test(a_huge_stencil_keeps_its_table),
      cmocka_unit_test(tables_equal_the_trace),
      cmocka_unit_test(distances_equal_the_trace),
      cmocka_unit_test(distances_in_deep_nests_equal_the_trace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
