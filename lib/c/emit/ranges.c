/* A counter that walks through two loops, like a flat index, is a sum of coefficients times sizes.
 * With positive sizes it lies between the sums of the least and of the greatest coefficients. Those
 * are computed in 64 bits, after a test that no term is too large for that. */
#include "c/emit/ranges.h"

#include "support/text.h"

#include <isl/val.h>

#define WIDE "(__INT64_TYPE__)"

const char *fp_extreme_text(fp_printer *p, __isl_take isl_pw_aff *value)
{
  isl_set *idle =
      isl_set_subtract(isl_set_copy(p->sizes), isl_pw_aff_domain(isl_pw_aff_copy(value)));
  value = isl_pw_aff_union_add(value, isl_pw_aff_val_on_domain(idle, isl_val_zero(p->region->isl)));
  value = isl_pw_aff_gist(isl_pw_aff_coalesce(value), isl_set_copy(p->sizes));
  return fp_operand_text(p, isl_ast_build_expr_from_pw_aff(p->outside, value), FP_ATOM);
}

typedef struct {
  fp_printer *printer;
  fp_names *tests;
  isl_set *pieces; /* { [coefficient, size, ..., constant term] } */
} bounder;

static void add_test(const bounder *b, const char *test)
{
  if (!FP_HAS_STRING(*b->tests, test))
    FP_PUSH(&b->printer->arena, *b->tests, test);
}

static bool is_at_least(const bounder *b, int piece, int least)
{
  isl_set *below = isl_set_upper_bound_si(isl_set_copy(b->pieces), isl_dim_set, piece, least - 1);
  bool never = isl_set_is_empty(below) == isl_bool_true;
  isl_set_free(below);
  return never;
}

static const char *extreme(const bounder *b, int piece, bool is_greatest)
{
  isl_set *all = isl_set_project_out(isl_set_copy(b->pieces), isl_dim_set, piece + 1,
                                     isl_set_dim(b->pieces, isl_dim_set) - piece - 1);
  all = isl_set_coalesce(isl_set_remove_divs(isl_set_project_out(all, isl_dim_set, 0, piece)));
  return fp_extreme_text(b->printer,
                         is_greatest ? isl_set_dim_max(all, 0) : isl_set_dim_min(all, 0));
}

/* Return the extreme of the sum. A product of two ints is no risk while it is the only one. */
static const char *bound(const bounder *b, fp_sum_shape shape, bool is_greatest)
{
  fp_printer *p = b->printer;
  const char *sum = "";
  int piece = 0;
  for (const unsigned *term = shape.items; *term; term++) {
    bool may_be_negative = !is_at_least(b, piece, 0);
    const char *coefficient = extreme(b, piece++, is_greatest);
    const char *product = FP_TEXT(p, WIDE "%s", coefficient), *room = "(" WIDE "1 << 58)";
    bool is_safe = *term == 1 && shape.count == 2;
    for (unsigned f = 0; f < *term; f++, piece++) {
      const char *size = extreme(b, piece, true);
      if (!is_at_least(b, piece, 0))
        add_test(b, FP_TEXT(p, "%s >= 0", size));
      product = FP_TEXT(p, "%s * %s", product, size);
      room = FP_TEXT(p, "%s / (" WIDE "%s + 1)", room, size);
    }
    if (!is_safe)
      add_test(b, FP_TEXT(p, "%s <= %s", coefficient, room));
    if (!is_safe && may_be_negative)
      add_test(b, FP_TEXT(p, "%s >= -(%s)", coefficient, room));
    sum = FP_TEXT(p, "%s%s + ", sum, product);
  }
  return FP_TEXT(p, "%s%s", sum, extreme(b, piece, is_greatest));
}

static bool is_never_negative(const bounder *b)
{
  for (int piece = 0; piece < isl_set_dim(b->pieces, isl_dim_set); piece++)
    if (!is_at_least(b, piece, 0))
      return false;
  return true;
}

void fp_add_wrap_tests(fp_printer *p, fp_names *tests)
{
  for (size_t i = 0; i < p->nest->origin->ranged.count; i++) {
    const fp_ranged_value *value = &p->nest->origin->ranged.items[i];
    bounder b = {p, tests,
                 isl_set_intersect_params(isl_set_copy(p->region->origin_sets.items[value->pieces]),
                                          isl_set_copy(p->sizes))};
    const char *end = FP_TEXT(p, "(" WIDE "1 << %u)", value->type.bits - !value->type.is_unsigned);
    add_test(&b, FP_TEXT(p, "%s < %s", bound(&b, value->shape, true), end));
    if (!is_never_negative(&b))
      add_test(&b, FP_TEXT(p, "%s >= %s", bound(&b, value->shape, false),
                           value->type.is_unsigned ? "0" : FP_TEXT(p, "-%s", end)));
    isl_set_free(b.pieces);
  }
}
