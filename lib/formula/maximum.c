/* isl bounds a polynomial over a polytope by its Bernstein coefficients, and says whether the bound
 * is reached. Most of the candidates that it leaves are smaller than another once the sizes are not
 * tiny, and are dropped here. */
#include "formula/maximum.h"

#include <isl/ilp.h>
#include <isl/point.h>
#include <isl/space.h>

enum { NOT_TINY = 8 };

typedef struct {
  isl_set *context, *typical;
  isl_set *when;
  isl_qpolynomial_list *values;
} typical_case;

static isl_stat add_candidate(isl_qpolynomial *value, void *user)
{
  typical_case *found = user;
  found->values = isl_qpolynomial_list_add(found->values, value);
  return isl_stat_ok;
}

static isl_stat take_if_typical(isl_set *when, isl_qpolynomial_fold *fold, void *user)
{
  typical_case *found = user;
  if (!found->when && isl_set_is_subset(found->typical, when) == isl_bool_true) {
    found->when = isl_set_intersect(isl_set_copy(when), isl_set_copy(found->context));
    isl_qpolynomial_fold_foreach_qpolynomial(fold, add_candidate, found);
  }
  isl_set_free(when);
  isl_qpolynomial_fold_free(fold);
  return isl_stat_ok;
}

static isl_stat require_positive(isl_term *term, void *user)
{
  (void)user;
  isl_val *coefficient = isl_term_get_coefficient_val(term);
  bool positive =
      isl_val_is_nonneg(coefficient) == isl_bool_true && isl_term_dim(term, isl_dim_div) == 0;
  isl_val_free(coefficient);
  isl_term_free(term);
  return positive ? isl_stat_ok : isl_stat_error;
}

static isl_val *least_value(isl_set *when, int parameter)
{
  isl_set *values = isl_set_from_params(isl_set_copy(when));
  return isl_set_dim_min_val(isl_set_move_dims(values, isl_dim_set, 0, isl_dim_param, parameter, 1),
                             0);
}

/* A polynomial is not negative if, measured from its parameters' least values, no coefficient is.
 */
static bool is_nonnegative(isl_qpolynomial *keep, isl_set *when)
{
  isl_qpolynomial *shifted = isl_qpolynomial_copy(keep);
  for (int d = 0; d < isl_set_dim(when, isl_dim_param); d++) {
    if (isl_qpolynomial_involves_dims(shifted, isl_dim_param, d, 1) != isl_bool_true)
      continue;
    isl_val *least = least_value(when, d);
    if (isl_val_is_int(least) != isl_bool_true) {
      isl_val_free(least);
      isl_qpolynomial_free(shifted);
      return false;
    }
    isl_qpolynomial *moved = isl_qpolynomial_add(
        isl_qpolynomial_var_on_domain(isl_qpolynomial_get_domain_space(keep), isl_dim_param, d),
        isl_qpolynomial_val_on_domain(isl_qpolynomial_get_domain_space(keep), least));
    shifted = isl_qpolynomial_substitute(shifted, isl_dim_param, d, 1, &moved);
    isl_qpolynomial_free(moved);
  }
  bool nonnegative = isl_qpolynomial_foreach_term(shifted, require_positive, NULL) == isl_stat_ok;
  isl_qpolynomial_free(shifted);
  return nonnegative;
}

/* Is candidate "a" at least "b"? The case narrows to sizes that are not tiny, if that makes it so.
 */
static bool dominates(typical_case *found, int a, int b)
{
  isl_qpolynomial *gap = isl_qpolynomial_sub(isl_qpolynomial_list_get_at(found->values, a),
                                             isl_qpolynomial_list_get_at(found->values, b));
  bool holds = is_nonnegative(gap, found->when);
  isl_set *larger = isl_set_copy(found->when);
  for (int d = 0; !holds && d < isl_set_dim(larger, isl_dim_param); d++)
    if (isl_qpolynomial_involves_dims(gap, isl_dim_param, d, 1) == isl_bool_true)
      larger = isl_set_lower_bound_si(larger, isl_dim_param, d, NOT_TINY);
  if (!holds && isl_set_is_subset(found->typical, larger) == isl_bool_true &&
      is_nonnegative(gap, larger)) {
    found->when = isl_set_intersect(found->when, isl_set_copy(larger));
    holds = true;
  }
  isl_set_free(larger);
  isl_qpolynomial_free(gap);
  return holds;
}

static void drop_dominated(typical_case *found)
{
  for (int b = isl_qpolynomial_list_size(found->values); b-- > 0;)
    for (int a = 0; a < isl_qpolynomial_list_size(found->values); a++)
      if (a != b && dominates(found, a, b)) {
        found->values = isl_qpolynomial_list_drop(found->values, b, 1);
        break;
      }
}

static isl_pw_qpolynomial_fold *bound(const fp_formula *formula, unsigned first, unsigned count,
                                      isl_bool *is_reached)
{
  isl_pw_qpolynomial *value = isl_pw_qpolynomial_intersect_params(
      isl_pw_qpolynomial_copy(formula->value), isl_set_copy(formula->context));
  value = isl_pw_qpolynomial_move_dims(isl_pw_qpolynomial_from_range(value), isl_dim_in, 0,
                                       isl_dim_param, first, count);
  return isl_pw_qpolynomial_fold_coalesce(
      isl_pw_qpolynomial_bound(value, isl_fold_max, is_reached));
}

fp_maximum fp_formula_maximum(const fp_formula *formula, unsigned first)
{
  fp_maximum maximum = {0};
  int count = isl_set_dim(formula->context, isl_dim_param) - (int)first;
  if (count <= 0 || formula->is_partial ||
      isl_pw_qpolynomial_involves_dims(formula->value, isl_dim_param, first, count) !=
          isl_bool_true)
    return maximum;
  typical_case found = {
      isl_set_project_out(isl_set_copy(formula->context), isl_dim_param, first, count),
      isl_set_project_out(isl_set_copy(formula->typical), isl_dim_param, first, count), NULL,
      isl_qpolynomial_list_alloc(isl_set_get_ctx(formula->context), 1)};
  isl_bool is_reached = isl_bool_false;
  isl_pw_qpolynomial_fold *fold = bound(formula, first, count, &is_reached);
  isl_pw_qpolynomial_fold_foreach_piece(fold, take_if_typical, &found);
  isl_pw_qpolynomial_fold_free(fold);
  drop_dominated(&found);

  int candidates = isl_qpolynomial_list_size(found.values);
  maximum.is_reached = is_reached == isl_bool_true;
  maximum.count =
      candidates > 0 && candidates <= (int)FP_LENGTH(maximum.candidates) ? candidates : 0;
  for (unsigned i = 0; i < maximum.count; i++) {
    isl_set *when = isl_set_gist(isl_set_copy(found.when), isl_set_copy(found.context));
    maximum.candidates[i] = (fp_formula){
        isl_pw_qpolynomial_alloc(when, isl_qpolynomial_list_get_at(found.values, (int)i)),
        isl_set_copy(found.context), isl_set_copy(found.typical), true};
  }
  isl_qpolynomial_list_free(found.values);
  isl_set_free(found.when);
  isl_set_free(found.context);
  isl_set_free(found.typical);
  return maximum;
}

void fp_maximum_clear(fp_maximum *maximum)
{
  for (unsigned i = 0; i < maximum->count; i++)
    fp_formula_clear(&maximum->candidates[i]);
  *maximum = (fp_maximum){0};
}

fp_case fp_maximum_case(const fp_maximum *maximum, fp_arena *arena)
{
  fp_case result = {0};
  for (unsigned i = 0; i < maximum->count; i++) {
    fp_cases cases = fp_formula_cases(&maximum->candidates[i], arena);
    if (cases.count == 0)
      return (fp_case){0};
    result.when = cases.items[0].when;
    result.value = i ? fp_arena_printf(arena, "%s, %s", result.value, cases.items[0].value)
                     : cases.items[0].value;
  }
  if (maximum->count > 1)
    result.value = fp_arena_printf(arena, "max(%s)", result.value);
  return result;
}
