/* Conditions as sets. */
#include "c/source/builder.h"

static bool is_connective(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr;
}

bool fp_is_logical(const fp_syntax *node)
{
  return fp_is_comparison(node) || is_connective(node) || node->unary == CXUnaryOperator_LNot;
}

static bool compares_walkers(const fp_builder *b, const fp_syntax *node)
{
  return fp_is_address(node->children.items[0]) && fp_is_address(node->children.items[1]) &&
         !b->is_choosing;
}

static isl_set *read_comparison(fp_builder *b, const fp_syntax *node)
{
  fp_syntax *const *sides = node->children.items;
  bool is_distance = compares_walkers(b, node);
  isl_pw_aff *x = is_distance ? fp_read_order(b, node) : fp_read_affine(b, sides[0]);
  isl_pw_aff *y = !x ? NULL : is_distance ? fp_number(b, 0) : fp_read_affine(b, sides[1]);
  if (!y) {
    isl_pw_aff_free(x);
    return NULL;
  }
  switch (node->binary) {
  case CXBinaryOperator_LT:
    return isl_pw_aff_lt_set(x, y);
  case CXBinaryOperator_GT:
    return isl_pw_aff_gt_set(x, y);
  case CXBinaryOperator_LE:
    return isl_pw_aff_le_set(x, y);
  case CXBinaryOperator_GE:
    return isl_pw_aff_ge_set(x, y);
  case CXBinaryOperator_EQ:
    return isl_pw_aff_eq_set(x, y);
  default:
    return isl_pw_aff_ne_set(x, y);
  }
}

/* What is read between these two runs only within "guard", so it can wrap only there. */

static isl_set *begin_guard(fp_builder *b)
{
  isl_set *earlier = b->wraps;
  b->wraps = NULL;
  return earlier;
}

static void end_guard(fp_builder *b, isl_set *earlier, isl_set *guard)
{
  if (b->wraps)
    b->wraps = isl_set_intersect(b->wraps, isl_set_copy(guard));
  if (earlier)
    b->wraps = b->wraps ? isl_set_union(b->wraps, earlier) : earlier;
}

static isl_set *read_connective(fp_builder *b, const fp_syntax *node)
{
  isl_set *left = fp_read_condition(b, node->children.items[0]);
  if (!left)
    return NULL;
  bool both = node->binary == CXBinaryOperator_LAnd;
  isl_set *earlier = begin_guard(b);
  isl_set *right = fp_read_condition(b, node->children.items[1]);
  end_guard(b, earlier, both ? left : fp_keep_set(b, isl_set_complement(isl_set_copy(left))));
  if (!right)
    return isl_set_free(left);
  return both ? isl_set_intersect(left, right) : isl_set_union(left, right);
}

isl_set *fp_read_condition(fp_builder *b, const fp_syntax *node)
{
  if (fp_is_comparison(node))
    return fp_tidy(read_comparison(b, node));
  if (is_connective(node))
    return fp_tidy(read_connective(b, node));
  if (node->unary == CXUnaryOperator_LNot)
    return isl_set_complement(fp_read_condition(b, node->children.items[0]));
  return isl_pw_aff_non_zero_set(fp_read_affine(b, node));
}

static const fp_index *read_within(fp_builder *b, const fp_syntax *node, isl_set *guard)
{
  isl_set *earlier = begin_guard(b);
  const fp_index *value = fp_read_value(b, node);
  end_guard(b, earlier, guard);
  return value;
}

const fp_index *fp_read_choice(fp_builder *b, const fp_syntax *test, const fp_syntax *yes,
                               const fp_syntax *no)
{
  isl_set *holds = fp_keep_set(b, fp_read_condition(b, test));
  const fp_index *first = holds ? read_within(b, yes, holds) : NULL;
  const fp_index *second =
      first ? read_within(b, no, fp_keep_set(b, isl_set_complement(isl_set_copy(holds)))) : NULL;
  const fp_index *chosen = fp_index_choose(b, holds, first, second);
  if (second && !chosen)
    fp_require_affine(b, first->count ? first : second, first->count ? yes : no);
  return chosen;
}

static isl_set *try_condition(fp_builder *b, const fp_syntax *node)
{
  b->trying++;
  b->is_choosing = true;
  isl_set *holds = fp_keep_set(b, fp_read_condition(b, node));
  b->is_choosing = false;
  bool is_exact = holds && fp_assume_no_wrap(b, b->domain);
  fp_forget_wraps(b);
  b->trying--;
  return is_exact ? holds : NULL;
}

static fp_outcomes opposite(fp_outcomes outcomes)
{
  return (fp_outcomes){outcomes.no, outcomes.yes, outcomes.is_exact};
}

static fp_outcomes connective_outcomes(fp_builder *b, const fp_syntax *node)
{
  bool both = node->binary == CXBinaryOperator_LAnd;
  isl_set *domain = b->domain;
  fp_outcomes left = fp_read_outcomes(b, node->children.items[0]);
  left = both ? left : opposite(left);
  b->domain = left.yes;
  fp_outcomes right = fp_read_outcomes(b, node->children.items[1]);
  right = both ? right : opposite(right);
  b->domain = domain;
  isl_set *no = fp_tidy(isl_set_union(isl_set_copy(left.no), isl_set_copy(right.no)));
  fp_outcomes result = {right.yes, fp_keep_set(b, no), left.is_exact && right.is_exact};
  return both ? result : opposite(result);
}

fp_outcomes fp_read_outcomes(fp_builder *b, const fp_syntax *node)
{
  if (is_connective(node))
    return connective_outcomes(b, node);
  if (node->unary == CXUnaryOperator_LNot)
    return opposite(fp_read_outcomes(b, node->children.items[0]));
  isl_set *holds = try_condition(b, node);
  if (!holds)
    return (fp_outcomes){b->domain, b->domain, false};
  isl_set *yes = isl_set_intersect(isl_set_copy(b->domain), isl_set_copy(holds));
  isl_set *no = isl_set_subtract(isl_set_copy(b->domain), isl_set_copy(holds));
  return (fp_outcomes){fp_keep_set(b, fp_tidy(yes)), fp_keep_set(b, fp_tidy(no)), true};
}
