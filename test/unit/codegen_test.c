/* What the plugin computes on isl's objects. isl aborts on an error, and if one of them leaks. */
#include "optimize/codegen/checks.h"
#include "optimize/codegen/translate.h"
#include "region/subscripts.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

static int open_isl(void **state)
{
  *state = isl_ctx_alloc();
  return isl_options_set_on_error(*state, ISL_ON_ERROR_ABORT);
}

static int close_isl(void **state)
{
  isl_ctx_free(*state);
  return 0;
}

static void assert_set(isl_set *take, const char *text)
{
  isl_set *expected = isl_set_read_from_str(isl_set_get_ctx(take), text);
  assert_int_equal(isl_set_is_equal(take, expected), isl_bool_true);
  isl_set_free(expected);
  isl_set_free(take);
}

/* Split an offset of S[i, j], for 0 <= i < 9 and 0 <= j < n, with rows of 100 declared. */
static void check_rows(isl_ctx *isl, const char *offset, const char *text, const char *overflows)
{
  fp_arena arena = {0};
  fp_flat_access access = {
      isl_set_read_from_str(isl, "[n] -> { S[i, j] : 0 <= i < 9 and 0 <= j < n }"),
      isl_map_read_from_str(isl, offset)};
  isl_set *found = isl_set_read_from_str(isl, "[n] -> { : false }");
  fp_recover_rows(&access, 1, (fp_strides){(int64_t[]){100}, 1, 1}, &found, &arena);
  assert_string_equal(fp_access_text("A", access.elements, access.domain, &arena), text);
  assert_set(found, overflows);
  isl_set_free(access.domain);
  isl_map_free(access.elements);
  fp_arena_clear(&arena);
}

static void offsets_split_into_rows_that_they_can_stay_in(void **state)
{
  check_rows(*state, "{ S[i, j] -> [100i + 99 - j] }", "A[i][-j+99]", "[n] -> { : n > 100 }");
  check_rows(*state, "{ S[i, j] -> [40i + j] }", "A[i][j]", "[n] -> { : n > 40 }");
  check_rows(*state, "{ S[i, j] -> [15i + j] }", "A[15*i+j]", "[n] -> { : false }");
  check_rows(*state, "{ S[i, j] -> [floor(j / 2)] }", "A[0][floord(j,2)]", "[n] -> { : n > 200 }");
}

static void assumptions_give_up_idle_sizes_and_the_limits_of_types(void **state)
{
  isl_set *bad = isl_set_read_from_str(*state, "[m, n] -> { : m > 1000 and n > 0 }");
  isl_set *context = fp_sizes_within(isl_set_get_space(bad), 31);
  isl_set *wanted = isl_set_read_from_str(*state, "[m, n] -> { : n > 0 }");
  isl_set *good = fp_sizes_outside(bad, context, wanted);
  assert_set(fp_hull_without_type_limits(isl_set_intersect(good, context)),
             "[m] -> { : m <= 1000 }");
  isl_set_free(wanted);
  isl_set_free(bad);
}

static void sizes_are_limited_until_the_loops_fit(void **state)
{
  isl_ast_build *build = isl_ast_build_alloc(*state);
  isl_ast_node *loops = isl_ast_build_node_from_schedule_map(
      build, isl_union_map_read_from_str(*state, "[n] -> { S[i] -> [i] : 0 <= i < 1000000n }"));
  fp_typed_size n = {isl_id_alloc(*state, "n", NULL), 63};
  assert_true(fp_loops_fit(loops, 1, &n, 1, 39));
  assert_false(fp_loops_fit(loops, 1, &n, 1, 40));
  assert_false(fp_loops_fit(loops, 2, &n, 1, 39));
  isl_ast_expr *check = fp_limit_sizes(isl_ast_expr_from_val(isl_val_one(*state)), &n, 1, 39);
  assert_true(fp_has_wide_constant(check, 40));
  assert_false(fp_has_wide_constant(check, 41));
  isl_ast_expr_free(check);
  isl_id_free(n.id);
  isl_ast_node_free(loops);
  isl_ast_build_free(build);
}

static void a_range_ends_after_the_last_element(void **state)
{
  isl_set *elements = isl_set_read_from_str(*state, "{ A[i, j] : 2 <= i <= j <= 7 }");
  fp_element_range range = fp_range_of_elements(elements);
  assert_set(isl_set_from_pw_multi_aff(range.first), "{ A[2, 2] }");
  assert_set(isl_set_from_pw_multi_aff(range.end), "{ A[7, 8] }");
  isl_set_free(elements);
}

static isl_id *rename_to_m(isl_id *parameter, void *isl)
{
  isl_id_free(parameter);
  return isl_id_alloc(isl, "m", NULL);
}

static isl_id *mark_by_name(unsigned treatment, void *isl)
{
  return isl_id_alloc(isl, treatment == FP_SCALAR_LOOP ? "scalar" : "other", NULL);
}

static void a_translated_schedule_keeps_its_order(void **state)
{
  isl_schedule *planned = isl_schedule_read_from_str(
      *state, "{ domain: \"[n] -> { S[i] : 0 < i <= n; R[] }\", child: { sequence: ["
              "{ filter: \"{ R[] }\" }, { filter: \"{ S[i] }\", child: { mark: \"any\", child: "
              "{ schedule: \"[n] -> [{ S[i] -> [n - i] }]\" } } } ] } }");
  fp_translation t = {
      NULL,
      &(fp_plan){.schedule = planned},
      {rename_to_m, *state},
      isl_union_pw_multi_aff_read_from_str(*state, "{ T[c] -> S[c + 1]; U[] -> R[] }"),
      mark_by_name,
      *state};
  isl_schedule *result = fp_translate_schedule(
      isl_union_set_read_from_str(*state, "[m] -> { T[c] : 0 <= c < m; U[] }"), &t);
  isl_union_map *order = isl_schedule_get_map(result);
  isl_union_map *expected =
      isl_union_map_read_from_str(*state, "[m] -> { U[] -> [0, 0]; T[c] -> [1, m - 1 - c] }");
  assert_int_equal(isl_union_map_is_equal(order, expected), isl_bool_true);
  fp_arena arena = {0};
  assert_non_null(strstr(fp_arena_adopt(&arena, isl_schedule_to_str(result)), "mark: \"scalar\""));
  fp_arena_clear(&arena);
  isl_union_map_free(expected);
  isl_union_map_free(order);
  isl_schedule_free(result);
  isl_union_pw_multi_aff_free(t.iterators);
  isl_schedule_free(planned);
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(offsets_split_into_rows_that_they_can_stay_in),
      cmocka_unit_test(assumptions_give_up_idle_sizes_and_the_limits_of_types),
      cmocka_unit_test(sizes_are_limited_until_the_loops_fit),
      cmocka_unit_test(a_range_ends_after_the_last_element),
      cmocka_unit_test(a_translated_schedule_keeps_its_order),
  };
  return cmocka_run_group_tests(tests, open_isl, close_isl);
}
