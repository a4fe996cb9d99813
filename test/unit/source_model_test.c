/* What the C front end says of a function: its sizes, references, regions and errors. */
#include "c/source/source.h"
#include "support/budget.h"
#include "support/text.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef void describer(fp_text *out, const fp_region *region);

static void sizes(fp_text *out, const fp_region *region)
{
  static const char *const origins[] = {"?", "given", "constant", "argument", "extent"};
  for (size_t i = 0; i < region->parameters.count; i++) {
    const fp_parameter *p = &region->parameters.items[i];
    fp_text_printf(out, "%s:%s", p->name, origins[p->origin]);
    if (p->origin != FP_VALUE_UNKNOWN)
      fp_text_printf(out, "=%" PRId64, p->value);
    fp_text_printf(out, " ");
  }
}

static void list_references(fp_text *out, const fp_reference_list *list)
{
  for (size_t i = 0; i < list->count; i++)
    fp_text_printf(out, "%s%s%s ", list->items[i]->text,
                   list->items[i]->kind == FP_WRITE ? "=" : "",
                   list->items[i]->is_conditional ? "?" : "");
}

static void references(fp_text *out, const fp_region *region)
{
  list_references(out, &region->references);
}

static void scalars(fp_text *out, const fp_region *region)
{
  list_references(out, &region->scalar_references);
}

static void flops(fp_text *out, const fp_region *region)
{
  for (size_t i = 0; i < region->statements.count; i++)
    fp_text_printf(out, "%u ", region->statements.items[i]->flops);
}

static void names(fp_text *out, const fp_region *region)
{
  for (size_t i = 0; i < region->loops.count; i++)
    fp_text_printf(out, "%s ", region->loops.items[i]->name);
  for (size_t i = 0; i < region->arrays.count; i++)
    fp_text_printf(out, "%s/%u ", region->arrays.items[i]->name, region->arrays.items[i]->rank);
}

static void places(fp_text *out, const fp_region *region)
{
  for (size_t i = 0; i < region->references.count; i++) {
    fp_position at = region->references.items[i]->position;
    fp_text_printf(out, "%u:%u ", at.line, at.column);
  }
}

/* A bar ends each region; the reasons for skipped loops, or an error, follow. */
static void expect_with(const char *setting, const char *flag, describer *describe,
                        const char *code, const char *expected)
{
  isl_ctx *isl = fp_isl_context_new();
  fp_error error = {0};
  fp_options options = {0};
  fp_unit unit = {0};
  assert_true(!setting || fp_options_parse(&options, setting, &error));
  fp_source source = {.path = "k.c", .contents = code, .flags = &flag, .flag_count = flag != NULL};
  fp_source_read(isl, &source, &options, &unit, NULL, &error);
  fp_text out = {0};
  for (size_t i = 0; i < unit.regions.count; i++) {
    describe(&out, unit.regions.items[i]);
    fp_text_printf(&out, "|");
  }
  for (size_t i = 0; i < unit.skipped.count; i++)
    fp_text_printf(&out, "%s;", unit.skipped.items[i].reason);
  fp_text_printf(&out, "%s", error.message);
  char *text = fp_text_finish(&out);
  assert_string_equal(text, expected);
  free(text);
  fp_unit_clear(&unit);
  fp_options_clear(&options);
  isl_ctx_free(isl);
}

static void expect(describer *describe, const char *code, const char *expected)
{
  expect_with(NULL, NULL, describe, code, expected);
}

#define LOOP "for (int i = 0; i < n; i++) "
#define KERNEL(body) "void f(int n, double *a, double *b) { " body " }"

static void constants_keep_their_names(void **state)
{
  (void)state;
  const char *code = "#define M (N * 2)\n#define ID(x) x\n#define PAD 0\nenum { E = 3 };\n"
                     "double a[M + PAD][ID(N)];\n"
                     "void f(void) { for (int i = E; i < ID(M); i++) a[i][0] = 50; }";
  expect_with(NULL, "-DN=50", sizes, code, "E:constant=3 M:constant=100 N:constant=50 |");
  expect_with("param=N=8", "-DN=50", sizes, code, "E:constant=3 M:constant=16 N:given=8 |");
  expect(sizes, "#define N 9\n" KERNEL("for (int i = 0; i < 9; i++) a[i] = N;"), "|");
  expect(sizes, "#define N 4 + 4\n" KERNEL("for (int i = 0; i < N * 2; i++) a[i] = 0;"), "|");
  expect(sizes, "#define S 4\n" KERNEL(LOOP "a[S * i + S] = 0;"), "n:? |");
  expect(sizes,
         "#define N 4\nvoid f(double *a) { for (int i = 0; i < N; i++) a[i] = 0;\n"
         "#undef N\n#define N 6\nfor (int i = 0; i < N; i++) a[i] = 0; }",
         "N:constant=4 N_2:constant=6 |");
}

static void sizes_come_from_calls_and_extents(void **state)
{
  (void)state;
  expect(sizes,
         KERNEL(LOOP "a[i] = 0;") "void g(void) { int k = 20; f(k + 1, 0, 0); f(21, 0, 0); }",
         "n:argument=21 |");
  expect(sizes, KERNEL(LOOP "a[i] = 0;") "void g(void) { f(1, 0, 0); f(2, 0, 0); }", "n:? |");
  expect(sizes, KERNEL(LOOP "a[i] = 0;") "void g(void) { int k = 1; k++; f(k, 0, 0); }", "n:? |");
  expect(sizes, "void f(int n, double a[40]) { " LOOP "a[i + 1] = 0; }", "n:extent=39 |");
  expect(sizes, "void f(int k, int n, double a[9]) { for (int i = k; i < n; i++) a[i] = 0; }",
         "k:? n:extent=9 |");
}

static void known_sizes_make_products_affine(void **state)
{
  (void)state;
  const char *code =
      "void f(int n, int s, double *a) { " LOOP "for (int j = 0; j < n; j++) a[i * s + j] = 0; }";
  expect_with("param=s=4", NULL, sizes, code, "n:? s:given=4 |");
  expect(names,
         "void f(double *a) { int s = 4, n = 9; " LOOP
         "for (int j = 0; j < n; j++) a[i * s + j] = 0; }",
         "i j a/1 |");
  expect_with("param=n=4", NULL, sizes, KERNEL("for (int i = 0; i < n * n; i++) a[i] = 0;"), "|");
}

static void references_follow_the_conventions(void **state)
{
  (void)state;
  expect(references, KERNEL(LOOP "a[i] += b[ i +\n 1 ] * b[i];"), "b[i + 1] b[i] a[i] a[i]= |");
  expect(references, KERNEL(LOOP "a[i] = b[i] = a[0]++;"), "a[0] a[0]= b[i]= a[i]= |");
  expect(references, KERNEL(LOOP "a[i] = b[i] > 0 ? b[0] : b[1];"), "b[i] b[0]? b[1]? a[i]= |");
  expect(references, KERNEL(LOOP "a[i] = i > 0 ? b[0] : b[1];"), "b[0] b[1] a[i]= |");
  expect(references, KERNEL(LOOP "if (b[i]) a[i] = 0;"), "b[i] a[i]=? |");
  expect(references,
         "#define AT(x, k) x[2 * (k)]\n#define ID(x) x\n" KERNEL(LOOP "AT(a, i + 1) = ID(b[i+0]);"),
         "b[i+0] a[2*(i + 1)]= |");
  expect(scalars, KERNEL("double s = 0, c = b[0]; " LOOP "{ int k = i; s += a[k]; }"),
         "s= c= s s= |");
  expect(flops, "#include <math.h>\n" KERNEL(LOOP "{ a[i + 1] += 2 * sqrt(b[i]); b[i] = -a[i]; }"),
         "3 0 |");
}

static void names_are_unique(void **state)
{
  (void)state;
  expect(names, KERNEL(LOOP "{ a[i] = 0; " LOOP "{ int a[2][2], S0[2]; a[0][0] = S0[0]; } }"),
         "i i_2 a/1 a_2/2 S0_/1 |");
}

static void regions_are_the_longest_runs(void **state)
{
  (void)state;
  expect(references,
         "void g(void);" KERNEL("g(); a[0] = 0; " LOOP
                                "a[i] = 0; b[0] = 0; g(); b[1] = 0; g(); " LOOP "b[i] = 0;"),
         "a[0]= a[i]= b[0]= |b[i]= |");
  expect(references, KERNEL(LOOP "a[i] = 0; n--; " LOOP "b[i] = 0;"), "a[i]= |b[i]= |");
  expect(references, KERNEL("int i; for (i = 0; i < n; i++) a[i] = 0; b[0] = i;"), "a[i]= |");
  expect(references, KERNEL(LOOP "a[i] = 0; a = b; " LOOP "a[i] = 1;"), "a[i]= |a[i]= |");
  expect(references, KERNEL("if (b[0]) " LOOP "a[i] = 0;"), "a[i]= |");
  expect(references,
         KERNEL(LOOP "a[i] = 0;\n#pragma scop\n" LOOP "b[i] = 0;\n#pragma endscop\nwhile (n) n--;"),
         "b[i]= |");
  expect(references, KERNEL(LOOP "a[i] = 0;\n#if 0\n#pragma scop\n#endif\n"), "a[i]= |");
  expect_with(NULL, "-fopenmp", references, KERNEL("\n#pragma omp parallel for\n" LOOP "a[i] = 0;"),
              "a[i]= |");
  expect(references, KERNEL("\n#pragma unroll 4\n" LOOP "do { a[i] = 0; } while (0);"), "a[i]= |");
}

static void saved_files_read_alike(void **state)
{
  (void)state;
  const char *expected = "1:67 2:1 |";
  expect(places, KERNEL(LOOP "a[i] = 0;\nb[0] = 0;"), expected);
  expect(places, "\xEF\xBB\xBF" KERNEL(LOOP "a[i] = 0;\r\nb[0] = 0;"), expected);
}

static void expect_repeated(const char *piece, int count, const char *expected)
{
  fp_text code = {0};
  fp_text_printf(&code, "void f(int n, double *a) { " LOOP "{");
  for (int i = 0; i < count; i++)
    fp_text_printf(&code, "%s", piece);
  fp_text_printf(&code, "a[i] = 0; } }");
  char *text = fp_text_finish(&code);
  expect(sizes, text, expected);
  free(text);
}

static void limits_are_stated(void **state)
{
  (void)state;
  expect_repeated("a[i] = 0;", 1000, "it has more than 1000 statements;");
  expect_repeated(LOOP, 16, "n:? |it has more than 16 nested loops;");
  expect_repeated("a[i] = ", 1100,
                  "it has more than 1000 levels of nested syntax in its function;");
}

static void errors_name_their_cause(void **state)
{
  (void)state;
  expect(sizes, "void f(void) {\n  x = 1; y = 2; }",
         "k.c:2:3: error: use of undeclared identifier 'x'");
  expect(sizes, NULL, "k.c: error: cannot read it: No such file or directory");
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(constants_keep_their_names),
      cmocka_unit_test(sizes_come_from_calls_and_extents),
      cmocka_unit_test(known_sizes_make_products_affine),
      cmocka_unit_test(references_follow_the_conventions),
      cmocka_unit_test(names_are_unique),
      cmocka_unit_test(regions_are_the_longest_runs),
      cmocka_unit_test(saved_files_read_alike),
      cmocka_unit_test(limits_are_stated),
      cmocka_unit_test(errors_name_their_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
