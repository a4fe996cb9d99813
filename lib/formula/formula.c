#include "formula/formula.h"

#include "formula/print.h"
#include "support/text.h"

#include <isl/point.h>
#include <isl/space.h>

void fp_formula_clear(fp_formula *formula)
{
  isl_pw_qpolynomial_free(formula->value);
  isl_set_free(formula->context);
  isl_set_free(formula->typical);
  *formula = (fp_formula){0};
}

typedef struct {
  const fp_formula *formula;
  fp_arena *arena;
  fp_cases cases;
} lister;

static isl_stat list_case(isl_set *when, isl_qpolynomial *value, void *user)
{
  lister *l = user;
  bool is_only = isl_set_is_subset(l->formula->context, when) == isl_bool_true;
  fp_case next = {is_only ? NULL : fp_arena_adopt(l->arena, fp_condition_text(when)),
                  fp_arena_adopt(l->arena, fp_polynomial_text_at(value, l->formula->typical))};
  bool listed = (is_only || next.when) && next.value && FP_PUSH(l->arena, l->cases, next);
  if (listed && l->cases.count > 1 &&
      isl_set_is_subset(l->formula->typical, when) == isl_bool_true) {
    l->cases.items[l->cases.count - 1] = l->cases.items[0];
    l->cases.items[0] = next;
  }
  isl_set_free(when);
  isl_qpolynomial_free(value);
  return listed ? isl_stat_ok : isl_stat_error;
}

/* isl leaves out the piece that is zero. */
static isl_stat list_zero(lister *l)
{
  isl_set *context = l->formula->context;
  isl_set *rest = isl_set_subtract(
      isl_set_copy(context), isl_pw_qpolynomial_domain(isl_pw_qpolynomial_copy(l->formula->value)));
  if (isl_set_is_empty(rest) == isl_bool_true && l->cases.count) {
    isl_set_free(rest);
    return isl_stat_ok;
  }
  return list_case(isl_set_coalesce(isl_set_gist(isl_set_coalesce(rest), isl_set_copy(context))),
                   isl_qpolynomial_zero_on_domain(isl_set_get_space(context)), l);
}

fp_cases fp_formula_cases(const fp_formula *formula, fp_arena *arena)
{
  lister l = {formula, arena, {0}};
  if (isl_pw_qpolynomial_foreach_piece(formula->value, list_case, &l) < 0 ||
      (!formula->is_partial && list_zero(&l) < 0))
    return (fp_cases){0};
  return l.cases;
}

const char *fp_cases_text(const fp_cases *cases, fp_arena *arena)
{
  fp_text text = {.failed = cases->count == 0};
  for (size_t i = 0; i < cases->count; i++) {
    fp_text_printf(&text, "%s%s", i ? "; " : "", cases->items[i].value);
    if (cases->items[i].when)
      fp_text_printf(&text, " if %s", cases->items[i].when);
  }
  return fp_arena_adopt(arena, fp_text_finish(&text));
}

typedef struct {
  isl_set *where;
  isl_val *value;
} evaluation;

static isl_stat evaluate_case(isl_set *when, isl_qpolynomial *value, void *user)
{
  evaluation *e = user;
  bool decided = isl_set_is_disjoint(e->where, when) == isl_bool_true;
  if (!decided && isl_set_is_subset(e->where, when) == isl_bool_true) {
    value = isl_qpolynomial_gist(value, isl_set_copy(e->where));
    decided = isl_qpolynomial_involves_dims(value, isl_dim_param, 0,
                                            isl_set_dim(when, isl_dim_param)) == isl_bool_false;
    isl_val_free(e->value);
    e->value = isl_qpolynomial_get_constant_val(value);
  }
  isl_set_free(when);
  isl_qpolynomial_free(value);
  return decided ? isl_stat_ok : isl_stat_error;
}

bool fp_formula_evaluate(const fp_formula *formula, isl_set *sizes, fp_wide *value)
{
  if (!formula->value)
    return false;
  evaluation e = {isl_set_intersect(isl_set_copy(formula->context), isl_set_copy(sizes)), NULL};
  e.where = isl_set_align_params(e.where, isl_pw_qpolynomial_get_domain_space(formula->value));
  int own = isl_set_dim(formula->context, isl_dim_param);
  e.where =
      isl_set_project_out(e.where, isl_dim_param, own, isl_set_dim(e.where, isl_dim_param) - own);
  *value = 0;
  bool known =
      isl_set_is_empty(e.where) == isl_bool_false &&
      isl_pw_qpolynomial_foreach_piece(formula->value, evaluate_case, &e) == isl_stat_ok &&
      (e.value ? isl_val_is_int(e.value) == isl_bool_true && fp_wide_from_val(e.value, value)
               : !formula->is_partial);
  isl_val_free(e.value);
  isl_set_free(e.where);
  return known;
}
