/* Regimes and cliffs against simulation of fully associative caches. */
#include "c/source/source.h"
#include "model/regimes/distances.h"
#include "random_nest.h"
#include "size_sweep.h"
#include "support/budget.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LINE = 64, CAPACITY = 4096, RANDOM_NESTS = 12 };

typedef struct {
  const char *name, *arrays, *code;
} kernel;

#define SQUARES "double A[n][n], double B[n][n], double C[n][n]"
#define PRODUCT "C[i][j] += A[i][k] * B[k][j];"
#define TILED(b)                                                                                   \
  "TILES(ii, " b ") TILES(kk, " b ") TILES(jj, " b ") IN(i, ii, " b ") IN(k, kk, " b ") "          \
  "IN(j, jj, " b ")" PRODUCT

static const kernel kernels[] = {
    {"product by columns", SQUARES, "ALL(i) ALL(j) ALL(k)" PRODUCT},
    {"literal tiles", SQUARES, TILED("4")},
    {"transpose", "float A[n][n], float B[n][n]", "ALL(i) ALL(j) B[i][j] = A[j][i];"},
    {"triangle", SQUARES, "ALL(i) TO(j, i) ALL(k) C[i][j] += A[i][k] * A[j][k];"},
    {"downward triangle", "double A[n][n], double x[n]",
     "for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++) x[i] -= A[i][j] * x[j];"},
    {"central difference", "double A[n + 2][n], double B[n][n]",
     "ALL(i) ALL(j) B[i][j] = A[i + 2][j] - A[i][j];"},
    {"distant rows", "double A[n + 3][n], double B[n][n]",
     "ALL(i) ALL(j) B[i][j] = A[i + 3][j] - A[i][j];"},
    {"distant columns", "double A[n][n + 19], double B[n][n]",
     "ALL(i) ALL(j) B[0][j] += A[j][i + 19] - A[j][i];"},
    {"steps in time", "double A[n + 2][n + 2], double B[n + 2][n + 2]",
     "TO(t, 3) { ALL(i) ALL(j) B[i + 1][j] = A[i][j] + A[i + 2][j] + A[i + 1][j + 1];"
     "ALL(i) ALL(j) A[i + 1][j] = B[i + 1][j]; }"},
    {"filter", "float A[n + 3][n + 3], float B[n][n]",
     "ALL(i) ALL(j) TO(p, 3) TO(q, 3) B[i][j] += A[i + p][j + q];"},
    {"short rows", "double P[n][3], double f[n]", "ALL(i) ALL(j) f[i] += P[j][0];"},
    {"fields", "struct body *b, double f[n]", "ALL(i) f[i] = b[i].x; ALL(i) f[i] += b[i].z;"},
    {"strides", "double a[16 * n], double b[2 * n]", "TO(t, 9) ALL(i) a[16 * i] += b[2 * i];"},
    {"remainder", "double A[n][n], double w[4][n]", "ALL(i) ALL(j) A[i][j] *= w[i % 4][j];"},
    {"diagonal", SQUARES, "TO(t, 9) ALL(i) A[i][i] += B[0][i];"},
    {"neighbouring nests", "double a[n], double b[n], double c[n][9]",
     "ALL(i) TO(k, 9) c[i][k] = 0; ALL(i) a[i] = b[i]; ALL(i) b[i] = a[i];"},
    {"rows of a fixed length", "double A[20][ROW], double x[ROW]",
     "TO(t, 9) TO(i, 20) ALL(j) A[i][j] += x[j];"},
    {"every fifth row", "double A[5 * n][n], double x[n]",
     "ALL(i) { ALL(j) A[i][j] *= 2; ALL(j) x[j] = A[5 * i][j]; }"},
    {"fill", SQUARES, "ALL(i) ALL(j) A[i][j] = 0;"},
};

static void sweep_text(const char *text, const char *function, double most_accesses,
                       sweep_results *results)
{
  isl_ctx *isl = fp_isl_context_new();
  fp_options options = {.function = function};
  fp_error error = {0};
  fp_unit unit = {0};
  bool found = false;
  assert_true(FP_PUSH(&options.arena, options.sizes, (fp_size_option){"n", 44}));
  assert_true(FP_PUSH(&options.arena, options.sizes, (fp_size_option){"m", 36}));
  assert_true(fp_source_read(isl, &(fp_source){.path = "kernel.c", .contents = text}, &options,
                             &unit, &found, &error));
  fp_machine machine = {.cache_count = 1, .level_count = 1, .align = LINE};
  machine.caches[0] =
      (fp_cache){.name = "L1", .bytes = CAPACITY, .line = LINE, .ways = CAPACITY / LINE};
  for (size_t i = 0; i < unit.regions.count; i++)
    sweep_sizes(unit.regions.items[i], &machine, most_accesses, results);
  fp_options_clear(&options);
  fp_unit_clear(&unit);
  isl_ctx_free(isl);
}

static void expect_share(sweep_score score, unsigned percent, const fp_text *faults)
{
  if (score.all < RANDOM_NESTS / 2 || 100 * score.right < percent * score.all)
    fail_msg("%u of %u are right:\n%s", score.right, score.all, faults->data);
}

static void kernels_have_their_cliffs(void **state)
{
  (void)state;
  fp_arena arena = {0};
  sweep_results all = {0};
  for (size_t k = 0; k < FP_LENGTH(kernels); k++) {
    sweep_text(fp_arena_printf(
                   &arena,
                   "struct body { double x, y, z, rest[5]; };\n#define ROW 44\n"
                   "#define TO(i, end) for (int i = 0; i < end; i++)\n#define ALL(i) TO(i, n)\n"
                   "#define TILES(o, b) for (int o = 0; o < n; o += b)\n"
                   "#define IN(i, o, b) for (int i = o; i < (o + b < n ? o + b : n); i++)\n"
                   "void f(int n, %s) { %s }",
                   kernels[k].arrays, kernels[k].code),
               "f", 3e5, &all);
    if (all.cliffs.right < all.cliffs.all || all.jumps.right < all.jumps.all)
      fail_msg("%s:\n%s", kernels[k].name, all.faults.data);
  }
  /* Formulas take the mean over alignments, which at the least sizes may be too far off. */
  expect_share(all.formulas, 97, &all.faults);
  free(fp_text_finish(&all.faults));
  assert_int_equal(all.sweeps.right, (2 * FP_LENGTH(kernels)) + 1); /* and that of ROW */
  assert_in_range(all.cliffs.all, FP_LENGTH(kernels), 1000);
  assert_in_range(all.jumps.all, FP_LENGTH(kernels), 1000);
  fp_arena_clear(&arena);
}

/* With all sizes large the second nest would dwarf the first. */
static void a_lesser_nest_has_its_cliff(void **state)
{
  (void)state;
  sweep_results all = {0};
  sweep_text("void f(int n, int m, double A[m][n], double x[n], double B[m][m][m]) {"
             "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) A[i][j] += x[j];"
             "for (int i = 0; i < m; i += 3) for (int j = 0; j < m; j++)"
             "for (int k = 0; k < m; k += 2) B[i][j][k] = 0; }",
             "f", 3e5, &all);
  if (!all.jumps.all || all.jumps.right < all.jumps.all)
    fail_msg("%u jumps:\n%s", all.jumps.all, all.faults.data);
  free(fp_text_finish(&all.faults));
}

static void random_nests_have_their_cliffs(void **state)
{
  (void)state;
  sweep_results all = {0};
  for (uint64_t seed = 0; seed < RANDOM_NESTS; seed++) {
    char *text = random_nest_kernel(seed, NEST_OFFSETS_AND_STRIDES & ~NEST_DEEP);
    sweep_text(text, "kernel", 5e4, &all);
    free(text);
  }
  expect_share(all.sweeps, 100, &all.faults);
  expect_share(all.cliffs, 95, &all.faults);
  expect_share(all.jumps, 95, &all.faults);
  expect_share(all.formulas, 95, &all.faults);
  free(fp_text_finish(&all.faults));
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_have_their_cliffs),
                                     cmocka_unit_test(a_lesser_nest_has_its_cliff),
                                     cmocka_unit_test(random_nests_have_their_cliffs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
