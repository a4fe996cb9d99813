/* Each kernel here is both compiled and parsed. The elements that it touches when it runs must be
 * those of its model, in the same order, for every size that the model's context admits. */
#include "c/source/source.h"
#include "random_nest.h"
#include "region/bind.h"
#include "region/layout.h"
#include "simulate/trace.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
  fp_arena arena;
  FP_LIST(int64_t) offsets;
  const fp_placement *placement;
} recording;

#define TEXT(...) #__VA_ARGS__
#define EXPANDED_TEXT(...) TEXT(__VA_ARGS__)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define HELPERS                                                                                    \
  static inline int least(int x, int y)                                                            \
  {                                                                                                \
    return x < y ? x : y;                                                                          \
  }                                                                                                \
  static inline int most(int x, int y)                                                             \
  {                                                                                                \
    if (x > y)                                                                                     \
      return x;                                                                                    \
    return y;                                                                                      \
  }                                                                                                \
  typedef struct {                                                                                 \
    struct {                                                                                       \
      int rows, cols;                                                                              \
    } size;                                                                                        \
    double *data;                                                                                  \
  } matrix;                                                                                        \
  typedef struct {                                                                                 \
    double mass;                                                                                   \
    struct {                                                                                       \
      double x, y;                                                                                 \
    } at;                                                                                          \
    double speed[3];                                                                               \
  } body;                                                                                          \
  static inline double *cell(const matrix *of, int i, int j)                                       \
  {                                                                                                \
    return &of->data[(i * of->size.cols) + j];                                                     \
  }                                                                                                \
  static inline int rows_of(const matrix *of)                                                      \
  {                                                                                                \
    return of->size.rows;                                                                          \
  }
HELPERS

static const char prelude[] = "#include <stddef.h>\n"
                              "#define T(element) element = 0\n"
                              "#define MIN(x, y) ((x) < (y) ? (x) : (y))\n"
                              "#define MAX(x, y) ((x) > (y) ? (x) : (y))\n" EXPANDED_TEXT(HELPERS);

#define T(element) assert_true(FP_PUSH(&r->arena, r->offsets, &(element) - a))
#define FOR(i, end) for (int i = 0; (i) < (end); (i)++) /* NOLINT(bugprone-macro-parentheses) */

/* A name, the rank that the array must get, and the code. */
/* clang-format off */
#define KERNELS(K) \
  K(triangle, 2, FOR(i, n) { T(a[i * n]); for (int j = i; j >= 0; --j) T(a[i * n + j]); }) \
  K(band, 1, FOR(i, n) for (int j = MAX(0, i - 2); j <= MIN(m, i + 2); j++) T(a[j]);) \
  K(helpers, 1, FOR(i, n) for (int j = most(1, i - m); least(least(n, 5), i + 2) > j; j++) T(a[j]);) \
  K(conjunction, 1, for (int i = 1; i < n && 2 * i <= m; i = i + 1) T(*(a + i));) \
  K(hole, 1, for (int i = 0; i < n && i != m; i += 2) T(a[i]);) \
  K(either, 1, for (int i = 0; i < n || i < m; i = 3 + i) T(a[i]);) \
  K(unequal, 1, for (int i = n; m != i; i -= 2) T(a[i]);) \
  K(strides, 1, for (int i = n; i > -m; i -= 3) for (long j = i; j < n; j += 2) T(a[j + m]);) \
  K(rounding, 1, for (int i = -n; i < m / 2; i++) { T(a[50 + i / 3]); T(a[50 + i % -4]); }) \
  K(bits, 1, FOR(i, n + m) { T(a[i >> 1]); T(a[(i & 3) << 2]); }) \
  K(branches, 1, FOR(i, n) { if (i % 2 && !(i > m)) T(a[i]); else if (i == 2 || i > 4) T(a[0]); }) \
  K(selects, 1, FOR(i, n) T(a[i < m ? i + 1 : (i > 3) + 7]);) \
  K(halo, 2, FOR(i, n) FOR(j, m) { const int at = (i + 1) * (m + 2) + j + 1; T(a[at - 1]); T(a[at + m + 2]); }) \
  K(volume, 3, FOR(i, n) FOR(j, n) FOR(k, m) { T(a[(i * n + j) * m + k]); T(a[k + i * m + j * m * n]); }) \
  K(pairs, 2, FOR(i, n) FOR(j, m) { T(a[2 * (i * m + j)]); T(a[2 * (i * m + j) + 1]); }) \
  K(leading, 2, FOR(i, 3) FOR(j, n) T(a[i * m + j]);) \
  K(last_row, 2, FOR(i, n) FOR(j, m) { T(a[(n - 1) * m + j]); T(a[i * m + m - 1 - j]); }) \
  K(literal, 2, FOR(i, n) for (int j = 1; j < 10; j++) { T(a[i * 10 + j - 1]); T(a[m * 10 + j]); }) \
  K(rows, 2, FOR(i, n) { double *row = &a[i * m]; FOR(j, m) T(row[j]); }) \
  K(tiles, 1, for (int t = 0; t < n; t += m) for (int i = t; i < MIN(t + m, n); i++) T(a[i]);) \
  K(tiles_down, 1, for (int t = n; t > 0; t -= m) for (int i = t; i > t - m && i > 0; i--) T(a[i]);) \
  K(sizes, 1, for (size_t i = 0; i < (size_t)n - 1; i++) T(a[i + (size_t)m]);) \
  K(countdown, 1, for (unsigned i = n; i-- > 0;) T(a[i + m]);) \
  K(narrow, 1, for (unsigned char i = 250; i < 250 + n; i++) T(a[i + m]);) \
  K(members, 2, const matrix *p = &g; FOR(j, p->size.cols) FOR(i, (*p).size.rows) T(p->data[i * p->size.cols + j]);) \
  K(accessors, 2, FOR(j, g.size.cols) FOR(i, rows_of(&g)) T(*cell(&g, i, j));) \
  K(fields, 2, FOR(i, n) { T(bodies[i + m].at.y); FOR(k, 3) T((bodies + i)->speed[2 - k]); }) \
  K(field_rows, 3, FOR(i, n) FOR(j, m) { body *own = &bodies[i * m + j]; T(own->mass); T(own->at.x); }) \
  K(row_pointers, 2, FOR(j, m) FOR(i, n) { double *row = lines[i]; T(row[j]); T(lines[n - 1 - i][m - 1 - j]); }) \
  K(stream, 2, double *p = a; FOR(i, n) FOR(j, m) T(*p++);) \
  K(column, 2, FOR(j, m) { double *p = a + j; for (int i = 0; i < n; i++, p += m) T(*p); }) \
  K(to_end, 2, FOR(i, n) { double *end = a + (i + 1) * m; for (double *p = a + i * m; p != end; ++p) T(p[0]); }) \
  K(backwards, 1, for (double *p = a + n + m; p > a + m; p -= 2) T(p[-1]);) \
  K(two_walks, 2, double *row = a; FOR(i, n) { for (double *p = row; p < row + m; p++) T(*p); row = row + m; }) \
  K(skipping, 2, double *p = a; FOR(i, n) { for (int j = m; j >= 1; j--) T(*++p); p += 2; }) \
  K(counter, 2, int k = 0; FOR(i, n) FOR(j, m) T(a[k++]);) \
  K(lists, 1, for (int k = m, i = 1; i <= n; k += 3, i += 2) { T(a[k]); k--; T(a[k + i]); }) \
  K(walking_fields, 2, for (body *p = bodies; p < bodies + n; p++) { double *v = p->speed; FOR(k, 3) T(*v++); }) \
  K(counted, 2, int i = 1; while (i <= n) { int j = m; while (j--) T(a[i * m + j]); i += 2; }) \
  K(copying, 1, size_t left = n; double *p = a + m; while (left--) T(*p++);) \
  K(at_least_once, 1, int i = 0; do T(a[i + m]); while (++i < n);) \
  K(blocks, 2, double *p = a; FOR(i, n) { int left = m + 1; do T(*p++); while (--left); }) \
  K(no_start, 2, double *p = a; for (int i = n; i--;) { double *end = p + m; for (; p != end; ++p) T(*p); }) \
  K(no_step, 1, for (int i = n; --i >= m;) T(a[i]); for (int i = 0; i < n;) { T(a[i++]); T(a[i++]); }) \
  K(strided_end, 2, FOR(j, m) for (double *p = a + j; p < a + n * m; p += m) T(*p);) \
  K(upper_walk, 2, double *p = a; FOR(i, n) { p += i; for (int j = i; j < m; j++) T(*p++); }) \
  K(clamps, 1, FOR(i, n) { int at = i - 2; if (at < 0) at = 0; else if (at > m) at = m; T(a[at]); }) \
  K(clipped, 1, for (int t = 0; t < n; t += 3) { int end = t + 3; if (end > m) end = m; for (int i = t; i < end; i++) T(a[i]); }) \
  K(continues, 1, FOR(i, n) { if (i == m) continue; T(a[i]); if (i % 2) { T(a[0]); continue; } T(a[1]); }) \
  K(swapped, 1, double *x = a, *y = a + 20; FOR(t, n) { FOR(i, m) { T(x[i]); T(y[i + 1]); } double *z = x; x = y; y = z; T(*x); }) \
  K(rotated, 1, double *x = a, *y = a + 20, *z = a + 40, *old; for (int t = n; t > 0; t--) { old = x, x = y, y = z, z = old; FOR(i, m) T(y[i]); }) \
  K(periodic, 2, FOR(i, n) FOR(j, m) { T(a[(i + 1) % n * m + j]); T(a[i * m + (j + m - 1) % m]); }) \
  K(shadowed, 1, FOR(i, n) for (int n = i; n < m; n++) FOR(i, n) T(a[i]);)
/* clang-format on */

#define DEFINE(name, rank, ...)                                                                    \
  static void name(recording *r, int n, int m, double *a)                                          \
  {                                                                                                \
    matrix g = {{n, m}, a};                                                                        \
    body *bodies = (body *)a;                                                                      \
    double *lines[8];                                                                              \
    FOR(i, 8) lines[i] = a + (i * m);                                                              \
    (void)g, (void)bodies, (void)lines;                                                            \
    __VA_ARGS__                                                                                    \
  }
/* The kernels mix integer types on purpose, and their models write to "a". */
/* NOLINTBEGIN(bugprone-*,readability-non-const-parameter) */
KERNELS(DEFINE)
/* NOLINTEND(bugprone-*,readability-non-const-parameter) */

typedef struct {
  const char *name, *code;
  unsigned rank;
  void (*run)(recording *r, int n, int m, double *a);
} kernel;

#define DESCRIBE(name, rank, ...) {#name, #__VA_ARGS__, rank, name},
static const kernel kernels[] = {KERNELS(DESCRIBE)};

static fp_region *only_region(isl_ctx *isl, const char *text, fp_unit *unit)
{
  fp_error error = {0};
  fp_options options = {0};
  fp_source source = {.path = "kernel.c", .contents = text};
  if (!fp_source_read(isl, &source, &options, unit, NULL, &error))
    fail_msg("%s", error.message);
  if (unit->skipped.count || unit->regions.count != 1)
    fail_msg("%s\n%s", text,
             unit->skipped.count ? unit->skipped.items[0].reason : "not one region");
  return unit->regions.items[0];
}

/* Return NULL for sizes outside the context. */
static fp_region *with_sizes(const fp_region *region, int n, int m)
{
  fp_parameter values[2] = {0};
  assert_in_range(region->parameters.count, 0, 2);
  for (size_t i = 0; i < region->parameters.count; i++) {
    const char *name = region->parameters.items[i].name;
    values[i] = (fp_parameter){name, FP_VALUE_GIVEN,
                               .value = strcmp(name, "n") == 0 || strstr(name, "rows") ? n : m};
  }
  fp_error error = {0};
  return fp_region_bind(region, values, &error);
}

static void record(const fp_access *access, void *user)
{
  recording *r = user;
  int64_t bytes = 0;
  for (unsigned d = 0; d < access->reference->array->rank; d++) {
    int64_t step = r->placement->strides[d] * access->subscripts[d];
    assert_true(d == 0 || (step >= 0 && step < r->placement->strides[d - 1]));
    bytes += step;
  }
  assert_true(FP_PUSH(&r->arena, r->offsets, bytes / (int64_t)sizeof(double)));
}

static void compare(const kernel *k, const fp_region *bound, int n, int m)
{
  double memory[1024];
  recording real = {0};
  recording model = {0};
  fp_error error = {0};
  k->run(&real, n, m, memory);
  model.placement = fp_region_layout(bound, 64, &model.arena, &error);
  if (!model.placement || !fp_trace(bound, record, &model, &error))
    fail_msg("%s with n = %d, m = %d: %s", k->name, n, m, error.message);
  if (real.offsets.count != model.offsets.count)
    fail_msg("%s with n = %d, m = %d makes %zu accesses, not %zu", k->name, n, m,
             real.offsets.count, model.offsets.count);
  assert_memory_equal(real.offsets.items, model.offsets.items,
                      real.offsets.count * sizeof(int64_t));
  fp_arena_clear(&real.arena);
  fp_arena_clear(&model.arena);
}

static void check_kernel(isl_ctx *isl, const kernel *k)
{
  fp_unit unit = {0};
  const char *text = fp_arena_printf(&unit.arena,
                                     "#define FOR(i, end) for (int i = 0; i < (end); i++)\n"
                                     "%s\nvoid f(int n, int m, double *a, matrix g, body *bodies, "
                                     "double **lines) { %s }",
                                     prelude, k->code);
  const fp_region *region = only_region(isl, text, &unit);
  if (region->arrays.items[0]->rank != k->rank)
    fail_msg("%s has rank %u", k->name, region->arrays.items[0]->rank);
  static const int sizes[] = {0, 1, 3, 4, 7};
  unsigned admitted = 0;
  for (size_t i = 0; i < FP_LENGTH(sizes) * FP_LENGTH(sizes); i++) {
    int n = sizes[i / FP_LENGTH(sizes)];
    int m = sizes[i % FP_LENGTH(sizes)];
    fp_region *bound = with_sizes(region, n, m);
    if (bound)
      compare(k, bound, n, m);
    admitted += bound != NULL;
    fp_region_free(bound);
  }
  assert_in_range(admitted, 9, 25);
  fp_unit_clear(&unit);
}

static void models_match_runs(void **state)
{
  (void)state;
  isl_ctx *isl = fp_isl_context_new();
  for (size_t i = 0; i < FP_LENGTH(kernels); i++)
    check_kernel(isl, &kernels[i]);
  isl_ctx_free(isl);
}

static void random_nests_are_one_region(void **state)
{
  (void)state;
  isl_ctx *isl = fp_isl_context_new();
  for (uint64_t seed = 1; seed <= 60; seed++) {
    fp_unit unit = {0};
    char *text = random_nest_kernel(seed, NEST_ALL);
    fp_region *bound = with_sizes(only_region(isl, text, &unit), 6, 5);
    if (!bound)
      fail_msg("its context refuses sizes that are in bounds:\n%s", text);
    fp_region_free(bound);
    free(text);
    fp_unit_clear(&unit);
  }
  isl_ctx_free(isl);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(models_match_runs),
                                     cmocka_unit_test(random_nests_are_one_region)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
