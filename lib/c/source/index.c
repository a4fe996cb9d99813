/* Sums of affine functions times sizes. An index never changes, and the builder owns it. */
#include "c/source/builder.h"

#include <stdlib.h>

static fp_index *copy_of(fp_builder *b, const fp_index *x)
{
  fp_index *copy = x ? FP_NEW(&b->arena, fp_index) : NULL;
  if (copy)
    *copy = *x;
  return copy;
}

const fp_index *fp_index_from(fp_builder *b, isl_pw_aff *take)
{
  fp_index x = {.affine = fp_keep(b, take)};
  return x.affine ? copy_of(b, &x) : NULL;
}

const fp_index *fp_index_number(fp_builder *b, int64_t value)
{
  return fp_index_from(b, fp_number(b, value));
}

static fp_index *zero_like(fp_builder *b, const fp_index *x)
{
  isl_local_space *space = isl_local_space_from_space(isl_pw_aff_get_domain_space(x->affine));
  fp_index zero = {.affine = fp_keep(b, isl_pw_aff_zero_on_domain(space))};
  return zero.affine ? copy_of(b, &zero) : NULL;
}

isl_pw_aff *fp_lift(isl_pw_aff *size, isl_pw_aff *like)
{
  return isl_pw_aff_insert_domain(isl_pw_aff_copy(size), isl_pw_aff_get_domain_space(like));
}

static isl_stat add_content(isl_set *set, isl_aff *aff, void *user)
{
  isl_val **content = user;
  const enum isl_dim_type kinds[] = {isl_dim_param, isl_dim_in, isl_dim_div};
  for (size_t k = 0; k < FP_LENGTH(kinds); k++)
    for (int i = 0; i < isl_aff_dim(aff, kinds[k]); i++)
      *content = isl_val_gcd(*content, isl_aff_get_coefficient_val(aff, kinds[k], i));
  *content = isl_val_gcd(*content, isl_aff_get_constant_val(aff));
  isl_set_free(set);
  isl_aff_free(aff);
  return isl_stat_ok;
}

int64_t fp_content(isl_pw_aff *keep)
{
  if (!keep)
    return 1;
  isl_val *content = isl_val_zero(isl_pw_aff_get_ctx(keep));
  isl_pw_aff_foreach_piece(keep, add_content, (void *)&content);
  int64_t value =
      content && isl_val_cmp_si(content, INT32_MAX) < 0 ? isl_val_get_num_si(content) : 1;
  isl_val_free(content);
  return llabs(value);
}

static int find_factor(const fp_product *term, isl_pw_aff *factor)
{
  for (unsigned i = 0; i < term->count; i++)
    if (isl_pw_aff_is_equal(term->factors[i], factor) == isl_bool_true)
      return (int)i;
  return -1;
}

static bool remove_factor(fp_product *term, isl_pw_aff *factor)
{
  int place = find_factor(term, factor);
  if (place >= 0)
    term->factors[place] = term->factors[--term->count];
  return place >= 0;
}

static bool has_same_factors(const fp_product *x, const fp_product *y)
{
  fp_product rest = *x;
  for (unsigned i = 0; i < y->count; i++)
    if (!remove_factor(&rest, y->factors[i]))
      return false;
  return rest.count == 0;
}

static isl_pw_aff *sum(fp_builder *b, isl_pw_aff *x, isl_pw_aff *y)
{
  return fp_keep(b, isl_pw_aff_add(isl_pw_aff_copy(x), isl_pw_aff_copy(y)));
}

static bool add_term(fp_builder *b, fp_index *x, fp_product term)
{
  int64_t number = 0;
  if (fp_is_number(term.coefficient, &number) && (number == 0 || term.count == 1)) {
    if (number == 0)
      return true;
    isl_pw_aff *size = fp_lift(term.factors[0], term.coefficient);
    term = (fp_product){.coefficient =
                            fp_keep(b, isl_pw_aff_mul(size, isl_pw_aff_copy(term.coefficient)))};
  }
  if (!term.count) {
    x->affine = sum(b, x->affine, term.coefficient);
    return x->affine != NULL;
  }
  for (unsigned i = 0; i < x->count; i++) {
    if (has_same_factors(&x->terms[i], &term)) {
      term.coefficient = sum(b, term.coefficient, x->terms[i].coefficient);
      x->terms[i] = x->terms[--x->count];
      return add_term(b, x, term);
    }
  }
  if (x->count == FP_MAX_TERMS || !term.coefficient)
    return false;
  x->terms[x->count++] = term;
  return true;
}

/* The affine part is the last term. */
static fp_product term_of(const fp_index *x, unsigned i)
{
  return i < x->count ? x->terms[i] : (fp_product){.coefficient = x->affine};
}

const fp_index *fp_index_add(fp_builder *b, const fp_index *x, const fp_index *y)
{
  fp_index *result = y ? copy_of(b, x) : NULL;
  for (unsigned i = 0; result && i <= y->count; i++)
    if (!add_term(b, result, term_of(y, i)))
      return NULL;
  return result;
}

const fp_index *fp_index_negate(fp_builder *b, const fp_index *x)
{
  fp_index *result = copy_of(b, x);
  if (!result)
    return NULL;
  result->affine = fp_keep(b, isl_pw_aff_neg(isl_pw_aff_copy(x->affine)));
  for (unsigned i = 0; i < x->count; i++)
    result->terms[i].coefficient =
        fp_keep(b, isl_pw_aff_neg(isl_pw_aff_copy(x->terms[i].coefficient)));
  return result;
}

/* Return the coefficient that "x" has for the factors of "like", or NULL. */
static isl_pw_aff *coefficient_in(const fp_index *x, const fp_product *like)
{
  for (unsigned i = 0; i < x->count; i++)
    if (has_same_factors(&x->terms[i], like))
      return x->terms[i].coefficient;
  return like->count ? NULL : x->affine;
}

const fp_index *fp_index_choose(fp_builder *b, isl_set *where, const fp_index *x, const fp_index *y)
{
  fp_index *result = x && y ? zero_like(b, x) : NULL;
  isl_pw_aff *zero = result ? result->affine : NULL;
  for (unsigned i = 0; result && i <= x->count + y->count; i++) {
    fp_product term = i <= x->count ? term_of(x, i) : y->terms[i - x->count - 1];
    isl_pw_aff *first = coefficient_in(x, &term), *second = coefficient_in(y, &term);
    if (i > x->count && first)
      continue;
    first = isl_pw_aff_intersect_domain(isl_pw_aff_copy(first ? first : zero), isl_set_copy(where));
    second =
        isl_pw_aff_subtract_domain(isl_pw_aff_copy(second ? second : zero), isl_set_copy(where));
    term.coefficient = fp_keep(b, isl_pw_aff_coalesce(isl_pw_aff_union_add(first, second)));
    if (!add_term(b, result, term))
      return NULL;
  }
  return result;
}

/* Multiply "term" by a coefficient without iterators. 2*n joins it as 2 and the factor n. */
static bool multiply_by_size(fp_builder *b, fp_product *term, isl_pw_aff *size)
{
  int64_t scale = 0;
  if (!fp_is_number(size, &scale)) {
    if (term->count == FP_MAX_FACTORS)
      return false;
    scale = fp_content(size);
    isl_pw_aff *factor = isl_pw_aff_scale_down_val(isl_pw_aff_copy(size),
                                                   isl_val_int_from_si(b->isl, scale ? scale : 1));
    term->factors[term->count++] = fp_keep(b, isl_pw_aff_project_domain_on_params(factor));
  }
  term->coefficient = fp_keep(b, isl_pw_aff_scale_val(isl_pw_aff_copy(term->coefficient),
                                                      isl_val_int_from_si(b->isl, scale)));
  return term->coefficient != NULL;
}

static bool add_product(fp_builder *b, fp_index *result, fp_product x, fp_product y)
{
  if (x.count + y.count > FP_MAX_FACTORS)
    return false;
  for (unsigned i = 0; i < y.count; i++)
    x.factors[x.count++] = y.factors[i];
  bool swap = fp_involves_iterators(y.coefficient);
  isl_pw_aff *other = swap ? y.coefficient : x.coefficient;
  isl_pw_aff *size = swap ? x.coefficient : y.coefficient;
  if (fp_involves_iterators(size))
    return false;
  x.coefficient = other;
  if (!fp_involves_iterators(other)) {
    x.coefficient =
        fp_keep(b, isl_pw_aff_val_on_domain(isl_set_universe(isl_pw_aff_get_domain_space(other)),
                                            isl_val_one(b->isl)));
    if (!multiply_by_size(b, &x, other))
      return false;
  }
  return multiply_by_size(b, &x, size) && add_term(b, result, x);
}

const fp_index *fp_index_multiply(fp_builder *b, const fp_index *x, const fp_index *y)
{
  fp_index *result = x && y ? zero_like(b, x) : NULL;
  for (unsigned i = 0; result && i <= x->count; i++)
    for (unsigned j = 0; j <= y->count; j++)
      if (!add_product(b, result, term_of(x, i), term_of(y, j)))
        return NULL;
  return result;
}

const fp_index *fp_index_divide(fp_builder *b, const fp_index *x, isl_pw_aff *factor)
{
  fp_index *result = x ? zero_like(b, x) : NULL;
  for (unsigned i = 0; result && i < x->count; i++) {
    fp_product term = x->terms[i];
    if (!remove_factor(&term, factor) || !add_term(b, result, term))
      return NULL;
  }
  return result;
}

bool fp_index_is_fixed_from(const fp_index *x, unsigned depth)
{
  for (unsigned i = 0; x && i <= x->count; i++) {
    isl_pw_aff *part = term_of(x, i).coefficient;
    if (isl_pw_aff_involves_dims(part, isl_dim_in, depth,
                                 isl_pw_aff_dim(part, isl_dim_in) - depth) != isl_bool_false)
      return false;
  }
  return x != NULL;
}

static bool pin_factor(fp_builder *b, const fp_index *x, bool variables)
{
  for (unsigned i = 0; i < x->count; i++)
    for (unsigned f = x->terms[i].count; f-- > 0;)
      if (fp_pin(b, x->terms[i].factors[f], variables))
        return true;
  return false;
}

bool fp_index_pin(fp_builder *b, const fp_index *x, bool variables)
{
  return pin_factor(b, x, false) || (variables && pin_factor(b, x, true));
}
