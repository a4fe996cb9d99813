/* The distance and span of each row of the reuse table against a trace. */
#include "c/source/source.h"
#include "model/regimes/distances.h"
#include "random_nest.h"
#include "region/bind.h"
#include "region/layout.h"
#include "simulate/trace.h"
#include "support/budget.h"
#include "support/text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LINE = 64, MOST_ACCESSES = 1 << 20, RANDOM_NESTS = 30, DEEPEST = 6 };
enum { BYTES, LINES, ITERATIONS, MEASURES };

typedef struct {
  double count, sums[MEASURES], most[MEASURES];
} row_tally;

typedef struct {
  unsigned reference;
  int iterators[DEEPEST];
} event;

/* The sizes of the data by the time of their last touch, as a Fenwick tree. */
typedef struct {
  int32_t *last_touches; /* by address; 0 for none */
  int32_t *sums;
} recency;

typedef struct {
  const fp_region *bound;
  const fp_table *table;
  const fp_placement *places;
  event *events;
  int32_t now;
  recency elements, lines;
  row_tally *rows;
} tracer;

static void add_at(const recency *r, int32_t time, int32_t size)
{
  for (; time > 0; time &= time - 1)
    r->sums[time] += size;
}

static double touched_after(const recency *r, int32_t time)
{
  int32_t sum = 0;
  for (time++; time < MOST_ACCESSES; time += time & -time)
    sum += r->sums[time];
  return sum;
}

static int32_t touch(const recency *r, int64_t address, int32_t size, int32_t now)
{
  int32_t before = r->last_touches[address];
  add_at(r, before, -size);
  add_at(r, r->last_touches[address] = now, size);
  return before;
}

static void tally_reuse(const tracer *t, int32_t before)
{
  const event *from = &t->events[before];
  const event *to = &t->events[t->now];
  const fp_statement *statement = t->bound->references.items[to->reference]->statement;
  const fp_loop *carrier = NULL;
  for (const fp_loop *loop =
           fp_common_loop(t->bound->references.items[from->reference]->statement, statement);
       loop; loop = loop->parent)
    carrier = from->iterators[loop->depth] != to->iterators[loop->depth] ? loop : carrier;
  for (size_t i = 0; i < t->table->rows.count; i++) {
    const fp_table_row *row = &t->table->rows.items[i];
    if (row->from->index != from->reference || row->to->index != to->reference ||
        (row->loop && carrier ? row->loop->index != carrier->index : row->loop != carrier))
      continue;
    double values[] = {
        touched_after(&t->elements, before), touched_after(&t->lines, before),
        carrier ? (double)(to->iterators[carrier->depth] - from->iterators[carrier->depth]) /
                      (double)carrier->step
                : 0};
    t->rows[i].count++;
    for (int m = 0; m < MEASURES; m++) {
      t->rows[i].sums[m] += values[m];
      t->rows[i].most[m] = fmax(t->rows[i].most[m], values[m]);
    }
  }
}

static void visit(const fp_access *access, void *user)
{
  tracer *t = user;
  const fp_array *array = access->reference->array;
  assert_true(++t->now < MOST_ACCESSES && access->reference->statement->depth <= DEEPEST);
  t->events[t->now].reference = access->reference->index;
  for (unsigned d = 0; d < access->reference->statement->depth; d++)
    t->events[t->now].iterators[d] = (int)access->iterators[d];
  int64_t address = t->places[array->index].base;
  for (unsigned d = 0; d < array->rank; d++)
    address += access->subscripts[d] * t->places[array->index].strides[d];
  touch(&t->lines, address / LINE, 1, t->now);
  int32_t before = touch(&t->elements, address / 4, (int32_t)array->element_bytes, t->now);
  if (before)
    tally_reuse(t, before);
}

static row_tally *trace_rows(const fp_reuse_analysis *analysis, fp_arena *arena)
{
  fp_error error = {0};
  fp_region *bound = fp_region_bind(analysis->region, analysis->region->parameters.items, &error);
  assert_non_null(bound);
  const fp_placement *places = fp_region_layout(bound, LINE, arena, &error);
  assert_non_null(places);
  size_t bytes = places[bound->arrays.count - 1].end + LINE;
  tracer t = {
      bound,
      &analysis->table,
      places,
      FP_NEW_ARRAY(arena, event, MOST_ACCESSES),
      0,
      {FP_NEW_ARRAY(arena, int32_t, bytes / 4), FP_NEW_ARRAY(arena, int32_t, MOST_ACCESSES)},
      {FP_NEW_ARRAY(arena, int32_t, bytes / LINE), FP_NEW_ARRAY(arena, int32_t, MOST_ACCESSES)},
      FP_NEW_ARRAY(arena, row_tally, analysis->table.rows.count)};
  assert_true(!arena->failed && fp_trace(bound, visit, &t, &error));
  fp_region_free(bound);
  return t.rows;
}

typedef struct {
  unsigned rows, right;
  fp_text faults;
} results;

/* A formula is that of the longest reuse, or of the usual one if it says that they are alike. */
static bool agrees(const fp_reuse_distances *distances, const fp_row_distance *row,
                   const row_tally *tally)
{
  static const double slack[] = {32, 4, 0.5};
  const fp_terms formulas[] = {row->bytes, row->lines, row->iterations};
  bool is_right = row->is_known;
  for (int m = 0; is_right && m < MEASURES; m++) {
    double value = fp_terms_at(formulas[m], &distances->scales.known);
    double least =
        row->short_share < 1 && m != ITERATIONS ? tally->most[m] : tally->sums[m] / tally->count;
    is_right = value >= (0.85 * least) - slack[m] && value <= (1.15 * tally->most[m]) + slack[m];
  }
  return is_right;
}

static void check_region(const fp_region *region, const char *name, results *all)
{
  fp_machine machine = {.cache_count = 1, .level_count = 1};
  machine.caches[0] = (fp_cache){.name = "L1", .bytes = 4096, .line = LINE, .ways = 64};
  fp_reuse_analysis analysis;
  fp_reuse_distances distances;
  fp_arena arena = {0};
  assert_true(fp_analyze_reuse(&analysis, region, &(fp_options){0}));
  fp_find_reuse_distances(&distances, &analysis, &machine);
  const row_tally *tallies = trace_rows(&analysis, &arena);
  for (size_t i = 0; i < analysis.table.rows.count; i++) {
    const fp_table_row *row = &analysis.table.rows.items[i];
    /* A few reuses at a corner may exist at some sizes only. */
    if (tallies[i].count < 8)
      continue;
    assert_non_null(distances.rows);
    const fp_row_distance *own = &distances.rows[i];
    all->rows++;
    if (agrees(&distances, own, &tallies[i]))
      all->right++;
    else
      fp_text_printf(&all->faults,
                     "%s: %s -> %s in %s has %.0f bytes, %.0f lines, span %.0f; the trace up to "
                     "%.0f, %.0f, %.0f\n",
                     name, row->from->text, row->to->text, row->loop ? row->loop_name : "none",
                     fp_known_lines(&distances, own->bytes), fp_known_lines(&distances, own->lines),
                     fp_known_lines(&distances, own->iterations), tallies[i].most[BYTES],
                     tallies[i].most[LINES], tallies[i].most[ITERATIONS]);
  }
  fp_arena_clear(&arena);
  fp_reuse_distances_clear(&distances);
  fp_reuse_analysis_clear(&analysis);
}

static void check_text(const char *text, const char *name, int64_t n, results *all)
{
  isl_ctx *isl = fp_isl_context_new();
  fp_options options = {0};
  fp_error error = {0};
  fp_unit unit = {0};
  bool found = false;
  const fp_size_option sizes[] = {{"n", n}, {"m", n * 3 / 4}, {"lo", 7}, {"hi", n + 7}, {"d", 37}};
  for (size_t i = 0; i < FP_LENGTH(sizes); i++)
    assert_true(FP_PUSH(&options.arena, options.sizes, sizes[i]));
  assert_true(fp_source_read(isl, &(fp_source){.path = "kernel.c", .contents = text}, &options,
                             &unit, &found, &error));
  for (size_t i = 0; i < unit.regions.count; i++)
    check_region(unit.regions.items[i], name, all);
  fp_options_clear(&options);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
}

static void expect_right(results *all, unsigned least_rows, unsigned percent)
{
  if (all->rows < least_rows || 100 * all->right < percent * all->rows) {
    fputs(all->faults.length ? all->faults.data : "", stderr);
    fail_msg("%u of %u rows are right", all->right, all->rows);
  }
  free(fp_text_finish(&all->faults));
}

static void each_kind_of_reuse(void **state)
{
  (void)state;
  static const struct {
    const char *name, *code;
    int64_t n;
  } kernels[] = {
      {"distant rows", "ALL(i) ALL(j) B[i][j] = A[i + 16][j] - A[i][j];", 100},
      {"a span that is a size", "for (int i = d; i < n; i++) x[i] = y[i] + y[i - d];", 2000},
      {"fields", "ALL(i) ALL(j) x[i] += b[j].x;", 200},
      {"columns", "ALL(i) ALL(j) ALL(k) B[i][j] += A[i][k] * A[k + n][j];", 50},
      {"neighbouring nests",
       "ALL(i) ALL(j) A[i][j] = 0; ALL(i) x[i] = y[i]; ALL(i) y[i] = x[n - 1 - i];", 300},
      {"transposed nests", "ALL(i) ALL(j) A[i][j] = 0; ALL(i) ALL(j) B[i][j] = A[j][i];", 100},
      {"halos",
       "for (int i = lo; i <= hi; i++) for (int j = lo; j <= hi; j++) B[i][j - lo] = A[i - 1][j - "
       "lo] + A[i + 1][j - lo];",
       100},
      {"strides", "ALL(i) for (int j = 0; j < n; j += 3) x[j] += y[16 * j];", 200},
      {"remainders", "ALL(i) ALL(j) B[i][j] = A[i % 5][j];", 100},
      {"a ring", "ALL(i) x[i] = y[i % 200];", 3000},
      {"a triangle", "ALL(i) for (int j = 0; j < i; j++) x[i] -= A[i][j] * x[j];", 200},
      {"tiles",
       "TILES(ii) TILES(kk) TILES(jj) IN(i, ii) IN(k, kk) IN(j, jj) B[i][j] += A[i][k] * A[k + "
       "n][j];",
       48},
  };
  fp_arena arena = {0};
  results all = {0};
  for (size_t k = 0; k < FP_LENGTH(kernels); k++)
    check_text(fp_arena_printf(&arena,
                               "struct body { double x, rest[7]; };\n#define TILE 16\n"
                               "#define ALL(i) for (int i = 0; i < n; i++)\n"
                               "#define TILES(o) for (int o = 0; o < n; o += TILE)\n"
                               "#define IN(i, o) for (int i = o; i < o + TILE; i++)\n"
                               "void f(int n, int lo, int hi, int d, double A[][n + 8], double "
                               "B[][n + 8], double *x, double *y, struct body *b) { %s }",
                               kernels[k].code),
               kernels[k].name, kernels[k].n, &all);
  expect_right(&all, 2 * FP_LENGTH(kernels), 100);
  fp_arena_clear(&arena);
}

static void random_nests(void **state)
{
  (void)state;
  fp_arena arena = {0};
  results all = {0};
  for (unsigned seed = 0; seed < RANDOM_NESTS; seed++) {
    char *text =
        random_nest_kernel(seed, (NEST_OFFSETS_AND_STRIDES | NEST_TRIANGULAR) & ~NEST_DEEP);
    check_text(text, fp_arena_printf(&arena, "seed %u", seed), 120, &all);
    free(text);
  }
  /* The longest of reuses that differ is found by a search, which may miss it. */
  expect_right(&all, 5 * RANDOM_NESTS, 95);
  fp_arena_clear(&arena);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_reuse),
                                     cmocka_unit_test(random_nests)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
