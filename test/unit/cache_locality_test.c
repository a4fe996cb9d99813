/* The miss-ratio curve and the footprint function against their definitions. */
#include "c/source/source.h"
#include "model/misses/predict.h"
#include "region/bind.h"
#include "region/layout.h"
#include "simulate/simulate.h"
#include "simulate/trace.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>

enum { LINE = 64 };

typedef struct {
  fp_arena arena;
  const fp_placement *places;
  FP_LIST(int64_t) lines;
  int64_t line_count;
} trace;

static void record(const fp_access *access, void *user)
{
  trace *t = user;
  const fp_array *array = access->reference->array;
  int64_t address = t->places[array->index].base;
  for (unsigned d = 0; d < array->rank; d++)
    address += t->places[array->index].strides[d] * access->subscripts[d];
  t->line_count = address / LINE >= t->line_count ? (address / LINE) + 1 : t->line_count;
  assert_true(FP_PUSH(&t->arena, t->lines, address / LINE));
}

static double mean_footprint(trace *t, size_t window)
{
  int64_t *uses = FP_NEW_ARRAY(&t->arena, int64_t, t->line_count);
  double distinct = 0;
  double sum = 0;
  for (size_t i = 0; uses && i < t->lines.count; i++) {
    distinct += uses[t->lines.items[i]]++ == 0;
    if (i >= window)
      distinct -= --uses[t->lines.items[i - window]] == 0;
    sum += i + 1 >= window ? distinct : 0;
  }
  return sum / (double)(t->lines.count - window + 1);
}

static fp_machine machine_of(int64_t lines)
{
  return (fp_machine){
      .caches = {{.name = "L1", .bytes = lines * LINE, .line = LINE, .ways = lines}},
      .cache_count = 1,
      .level_count = 1,
      .align = LINE};
}

static void check_curve(const fp_region *region, const fp_locality *locality, fp_arena *arena)
{
  assert_true(locality->curve.count > 10);
  for (size_t i = 0; i < locality->curve.count; i++) {
    const fp_curve_point *point = &locality->curve.items[i];
    fp_machine machine = machine_of((int64_t)point->lines);
    const fp_simulation *simulated = fp_simulate(region, &machine, arena, &(fp_error){0});
    assert_non_null(simulated);
    double off = fabs(point->misses - (double)simulated->caches[0].total.misses);
    if (off > point->error + 0.5 || off > 0.02 * (double)simulated->accesses)
      fail_msg("%g lines: %g +- %g misses, not %ld", point->lines, point->misses, point->error,
               (long)simulated->caches[0].total.misses);
  }
}

static void check_footprints(const fp_region *region, const fp_locality *locality, trace *t)
{
  fp_error error = {0};
  t->places = fp_region_layout(region, LINE, &t->arena, &error);
  assert_true(fp_trace(region, record, t, &error));
  for (size_t i = 0; i < locality->footprints.count; i++) {
    const fp_footprint_point *point = &locality->footprints.items[i];
    double expected = mean_footprint(t, (size_t)point->window);
    if (fabs(point->lines - expected) > 0.1 * expected)
      fail_msg("fp(%g) is %g, not %g", point->window, point->lines, expected);
  }
  double half = locality->first_touches / 2;
  assert_true(fabs(mean_footprint(t, (size_t)fp_fill_time(locality, half)) - half) < 0.12 * half);
  assert_true(fp_fill_time(locality, 3 * half) == 0);
}

static void check_kernel(const char *source)
{
  isl_ctx *isl = fp_isl_context_new();
  fp_unit unit = {0};
  fp_error error = {0};
  bool found = false;
  trace t = {0};
  assert_true(fp_source_read(isl, &(fp_source){.path = "kernel.c", .contents = source},
                             &(fp_options){0}, &unit, &found, &error));
  fp_region *region =
      fp_region_bind(unit.regions.items[0], unit.regions.items[0]->parameters.items, &error);
  fp_machine machine = machine_of(64);
  const fp_prediction *prediction = fp_predict(region, &machine, &t.arena, &error);
  assert_non_null(prediction);
  check_curve(region, &prediction->locality, &t.arena);
  check_footprints(region, &prediction->locality, &t);
  fp_arena_clear(&t.arena);
  fp_region_free(region);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
}

static void a_product(void **state)
{
  (void)state;
  check_kernel("double A[61][53], B[53][47], C[61][47];\n"
               "void f(void) { for (int i = 0; i < 61; i++) for (int j = 0; j < 47; j++)\n"
               "  for (int k = 0; k < 53; k++) C[i][j] += A[i][k] * B[k][j]; }");
}

static void two_phases_over_triangles(void **state)
{
  (void)state;
  check_kernel(
      "double L[150][150], x[150];\n"
      "void f(void) { for (int t = 0; t < 5; t++) {\n"
      "  for (int i = 0; i < 150; i++)\n"
      "    for (int j = 0; j < i; j++) x[i] -= L[i][j] * x[j];\n"
      "  for (int i = 149; i >= 0; i--) for (int j = i; j < 150; j++) x[i] += L[j][i]; } }");
}

static void a_small_stencil_exactly(void **state)
{
  (void)state;
  check_kernel("double a[600], b[600];\n"
               "void f(void) { for (int t = 0; t < 4; t++) {\n"
               "  for (int i = 1; i < 599; i++) b[i] = a[i - 1] + a[i + 1];\n"
               "  for (int i = 1; i < 599; i++) a[i] = b[i]; } }");
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_product),
      cmocka_unit_test(two_phases_over_triangles),
      cmocka_unit_test(a_small_stencil_exactly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
