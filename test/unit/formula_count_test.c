/* The counter against isl's own enumeration of each set at fixed parameter values. */
#include "formula/count.h"
#include "formula/print.h"
#include "support/budget.h"
#include "support/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <isl/point.h>
#include <isl/val.h>

static int open_context(void **state)
{
  *state = fp_isl_context_new();
  return 0;
}

static int close_context(void **state)
{
  isl_ctx_free(*state);
  return 0;
}

static isl_pw_qpolynomial *count(isl_ctx *isl, const char *set, const char *context)
{
  return fp_count(isl_set_read_from_str(isl, set), isl_set_read_from_str(isl, context));
}

static isl_set *sizes(isl_ctx *isl, int n, int m)
{
  isl_set *point = isl_set_read_from_str(isl, "[n, m] -> { : }");
  return isl_set_fix_si(isl_set_fix_si(point, isl_dim_param, 0, n), isl_dim_param, 1, m);
}

static isl_stat add_point(isl_point *point, void *total)
{
  ++*(long *)total;
  isl_point_free(point);
  return isl_stat_ok;
}

static void check_at(isl_pw_qpolynomial *formula, const char *text, int n, int m)
{
  isl_ctx *isl = isl_pw_qpolynomial_get_ctx(formula);
  isl_set *set = isl_set_intersect_params(isl_set_read_from_str(isl, text), sizes(isl, n, m));
  long expected = 0;
  isl_set_foreach_point(set, add_point, &expected);
  isl_val *actual = isl_pw_qpolynomial_eval(isl_pw_qpolynomial_copy(formula),
                                            isl_set_sample_point(sizes(isl, n, m)));
  if (isl_val_cmp_si(actual, expected) != 0)
    fail_msg("%s at n = %d, m = %d: %s, not %ld", text, n, m, isl_val_to_str(actual), expected);
  isl_val_free(actual);
  isl_set_free(set);
}

static int pick(unsigned *seed, int low, int high)
{
  return low + (rand_r(seed) % (high - low + 1));
}

static void add_random_form(fp_text *text, unsigned *seed)
{
  static const char *const names[] = {"i", "j", "k", "n", "m"};
  fp_text_printf(text, "%d", pick(seed, -4, 6));
  for (int term = pick(seed, 1, 3); term > 0; term--)
    fp_text_printf(text, " + %d*%s",
                   pick(seed, 0, 3) ? (2 * pick(seed, 0, 1)) - 1 : pick(seed, -3, 3),
                   names[pick(seed, 0, 4)]);
}

static char *random_set(unsigned seed)
{
  static const char *const tests[] = {") >= 0",    ") >= 0",    ") >= 0",
                                      ") % 3 = 1", ") % 4 < 2", ") = 0"};
  fp_text text = {0};
  fp_text_printf(&text, "[n, m] -> { [i, j, k] : 0 <= i < n and 0 <= j <= m and -1 <= k < n and (");
  for (int left = pick(&seed, 1, 3); left > 0; left--) {
    fp_text_printf(&text, "(");
    add_random_form(&text, &seed);
    fp_text_printf(&text, "%s", tests[pick(&seed, 0, 5)]);
    if (left > 1)
      fp_text_printf(&text, pick(&seed, 0, 2) ? " and " : " or ");
  }
  fp_text_printf(&text, ") }");
  return fp_text_finish(&text);
}

static void random_sets_equal_enumeration(void **state)
{
  const unsigned sets = 60;
  unsigned counted = 0;
  for (unsigned seed = 1; seed <= sets; seed++) {
    char *text = random_set(seed);
    isl_pw_qpolynomial *formula = count(*state, text, "[n, m] -> { : }");
    unsigned draw = seed;
    for (int trial = 0; formula && trial < 8; trial++)
      check_at(formula, text, pick(&draw, -1, 9), pick(&draw, -1, 9));
    counted += formula != NULL;
    isl_pw_qpolynomial_free(formula);
    free(text);
  }
  assert_in_range(counted, sets * 90 / 100, sets);
}

static isl_stat describe_piece(isl_set *when, isl_qpolynomial *value, void *user)
{
  fp_text *text = user;
  fp_text_printf(text, "%s", text->length ? "; " : "");
  fp_text_adopt(text, fp_polynomial_text(value));
  fp_text_printf(text, " if ");
  fp_text_adopt(text, fp_condition_text(when));
  isl_qpolynomial_free(value);
  isl_set_free(when);
  return isl_stat_ok;
}

static void expect(isl_pw_qpolynomial *formula, const char *expected)
{
  fp_text text = {0};
  isl_pw_qpolynomial_foreach_piece(formula, describe_piece, &text);
  char *actual = fp_text_finish(&text);
  assert_string_equal(actual, expected);
  free(actual);
  isl_pw_qpolynomial_free(formula);
}

static void formulas_are_readable(void **state)
{
  static const char *const cases[][2] = {
      {"[n] -> { [i, j] : 0 <= i, j < n }", "n^2 if true"},
      {"[n] -> { [i, j] : 0 <= j < i < n }", "n^2/2 - n/2 if true"},
      {"[n] -> { [i, j, k] : 0 < i, j, k < n - 1 }", "(n - 2)^3 if n >= 3"},
      {"[n] -> { [i, j, k] : 0 <= k < j < i < n }", "n*(n - 1)*(n - 2)/6 if n >= 3"},
      {"[n] -> { [i] : 0 <= i <= n and i % 4 = 0 }", "floor(n/4) + 1 if true"},
      {"[n] -> { [i] : 0 <= i < 100000000000 }", "100000000000 if true"},
      {"[n] -> { [i, j] : 0 <= i < n and i <= 2j <= i + 1 + 2n }", "n^2 + n if true"},
      {"[n] -> { [i, j, k] : 0 <= i, j, k < 10000000 }", "1000000000000000000000 if true"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    expect(count(*state, cases[i][0], "[n] -> { : n >= 1 }"), cases[i][1]);
}

static void near_a_point_there_is_one_piece(void **state)
{
  fp_counter *counter = fp_counter_new_near(
      isl_set_read_from_str(*state, "[n, m] -> { : n, m >= 1 }"), sizes(*state, 9, 4));
  fp_counter_add(counter, isl_set_read_from_str(*state, "[n, m] -> { [i] : 0 <= i < n, m }"), 8);
  isl_pw_qpolynomial *formula = fp_counter_finish(counter);
  assert_int_equal(isl_pw_qpolynomial_n_piece(formula), 1);
  isl_val *value = isl_pw_qpolynomial_eval(formula, isl_set_sample_point(sizes(*state, 50, 7)));
  assert_int_equal(isl_val_get_num_si(value), 56);
  isl_val_free(value);
}

static void an_unbounded_set_has_no_count(void **state)
{
  assert_null(count(*state, "[n] -> { [i] : i >= n }", "[n] -> { : }"));
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_sets_equal_enumeration),
      cmocka_unit_test(formulas_are_readable),
      cmocka_unit_test(near_a_point_there_is_one_piece),
      cmocka_unit_test(an_unbounded_set_has_no_count),
  };
  return cmocka_run_group_tests(tests, open_context, close_context);
}
