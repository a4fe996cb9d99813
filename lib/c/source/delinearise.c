/* Recovering the dimensions of a flat array, innermost first.
 *
 * A row length E splits every index into quotient * E + remainder. The split is exact for the sizes
 * that keep each remainder from 0 up to E, and those sizes join the region's context. E is a factor
 * of the index's products, or, once there are none, a coefficient of one of its iterators. */
#include "c/source/reasons.h"
#include "support/number.h"

enum { MAX_CANDIDATES = 16 };

typedef struct {
  const fp_index *quotient;
  isl_pw_aff *remainder;
} parts;

/* The builder owns everything here. */
typedef struct {
  isl_pw_aff *extent;
  parts *accesses;
  isl_set *sizes;
  const fp_index *length;
} split;

static bool is_universe(isl_set *keep)
{
  return isl_set_plain_is_universe(keep) == isl_bool_true;
}

static isl_pw_aff *scaled(fp_builder *b, isl_pw_aff *take, int64_t scale)
{
  return isl_pw_aff_scale_val(take, isl_val_int_from_si(b->isl, scale));
}

/* The size "whole" stands for a product, so it is at least twice each size in "factor". */
static isl_set *above_factors(fp_builder *b, isl_set *take, fp_symbol *whole,
                              const fp_syntax *factor)
{
  factor = fp_without_casts(factor);
  if (factor->binary == CXBinaryOperator_Mul)
    return above_factors(b, above_factors(b, take, whole, factor->children.items[0]), whole,
                         factor->children.items[1]);
  fp_symbol *part = factor->field ? fp_member_named(b, factor) : factor->symbol;
  if (!part || factor == whole->definition || !fp_use_of(b, part)->parameter)
    return take;
  isl_set *above = isl_pw_aff_ge_set(fp_size(b, whole), scaled(b, fp_size(b, part), 2));
  return isl_set_intersect_params(take, isl_set_params(above));
}

/* Could the program be meant for these sizes? Not if they make a loop run at most once. */
static bool is_plausible(fp_builder *b, isl_set *keep)
{
  isl_set *sizes = isl_set_copy(keep);
  for (int i = 0; i < isl_set_dim(sizes, isl_dim_param); i++) {
    fp_symbol *size = fp_parameter_named(b, isl_set_get_dim_name(sizes, isl_dim_param, i));
    if (size && fp_symbol_value(b->file, size).origin == FP_VALUE_UNKNOWN)
      sizes = isl_set_lower_bound_si(sizes, isl_dim_param, i, 2);
  }
  for (size_t i = 0; i < b->parameters.count; i++) {
    fp_symbol *size = b->parameters.items[i];
    if (size->is_derived && size->definition)
      sizes = above_factors(b, sizes, size, size->definition);
  }
  return isl_set_is_empty(fp_keep_set(b, fp_at_known_sizes(b, sizes))) == isl_bool_false;
}

static parts carry(fp_builder *b, parts p, isl_pw_aff *extent, int rows)
{
  isl_pw_aff *moved = scaled(b, fp_lift(extent, p.remainder), rows);
  isl_pw_aff *count =
      isl_pw_aff_val_on_domain(isl_set_universe(isl_pw_aff_get_domain_space(p.remainder)),
                               isl_val_int_from_si(b->isl, rows));
  return (parts){fp_index_add(b, p.quotient, fp_index_from(b, count)),
                 fp_keep(b, isl_pw_aff_sub(isl_pw_aff_copy(p.remainder), moved))};
}

/* In a[i*n + j - n] the remainder holds a whole row: carry it. Return the sizes that it needs. */
static isl_set *settle(fp_builder *b, const fp_pending *access, isl_pw_aff *extent, parts *p)
{
  static const int carries[] = {0, 1, -1, 2, -2, 3, -3, 4, -4};
  parts given = *p;
  isl_set *best = NULL;
  for (size_t i = 0; i < FP_LENGTH(carries) && !(best && is_universe(best)); i++) {
    parts moved = carry(b, given, extent, carries[i]);
    isl_set *sizes = fp_keep_set(b, fp_sizes_in_row(b, access, moved.remainder, extent));
    if (moved.quotient && (is_universe(sizes) || (!best && is_plausible(b, sizes)))) {
      best = sizes;
      *p = moved;
    }
  }
  return best;
}

typedef struct {
  fp_builder *b;
  fp_pending access;
  isl_pw_aff *extent;
  const fp_index *none; /* a quotient of 0 */
  isl_pw_aff *rows, *remainder;
  isl_set *sizes;
} settling;

static isl_stat settle_case(isl_set *where, isl_aff *remainder, void *user)
{
  settling *self = user;
  fp_builder *b = self->b;
  fp_pending access = self->access;
  access.where = fp_keep_set(b, isl_set_intersect(isl_set_copy(access.where), isl_set_copy(where)));
  parts own = {self->none, fp_keep(b, isl_pw_aff_from_aff(remainder))};
  isl_set *sizes = settle(b, &access, self->extent, &own);
  if (sizes) {
    self->sizes = isl_set_intersect(self->sizes, isl_set_copy(sizes));
    self->rows = isl_pw_aff_union_add(
        self->rows,
        isl_pw_aff_intersect_domain(isl_pw_aff_copy(own.quotient->affine), isl_set_copy(where)));
    self->remainder = isl_pw_aff_union_add(
        self->remainder,
        isl_pw_aff_intersect_domain(isl_pw_aff_copy(own.remainder), isl_set_copy(where)));
  }
  isl_set_free(where);
  return sizes ? isl_stat_ok : isl_stat_error;
}

/* In a[y == 0 ? i : i - n] each case has a carry of its own. */
static isl_set *settle_cases(fp_builder *b, const fp_pending *access, isl_pw_aff *extent, parts *p)
{
  isl_space *space = isl_pw_aff_get_space(p->remainder);
  settling self = {b,
                   *access,
                   extent,
                   fp_index_from(b, isl_pw_aff_zero_on_domain(isl_local_space_from_space(
                                        isl_space_domain(isl_space_copy(space))))),
                   isl_pw_aff_empty(isl_space_copy(space)),
                   isl_pw_aff_empty(space),
                   isl_set_universe(isl_space_params_alloc(b->isl, 0))};
  bool done = isl_pw_aff_foreach_piece(p->remainder, settle_case, &self) == isl_stat_ok;
  parts all = {fp_index_add(b, p->quotient, fp_index_from(b, isl_pw_aff_coalesce(self.rows))),
               fp_keep(b, isl_pw_aff_coalesce(self.remainder))};
  isl_set *sizes = fp_keep_set(b, self.sizes);
  if (!done || !all.quotient)
    return NULL;
  *p = all;
  return sizes;
}

static bool settle_all(fp_builder *b, const fp_source_array *array, split *s)
{
  s->sizes = fp_keep_set(b, isl_set_universe(isl_space_params_alloc(b->isl, 0)));
  for (size_t i = 0; i < array->accesses.count; i++) {
    isl_set *own = settle(b, &array->accesses.items[i], s->extent, &s->accesses[i]);
    if (!own && isl_pw_aff_n_piece(s->accesses[i].remainder) > 1)
      own = settle_cases(b, &array->accesses.items[i], s->extent, &s->accesses[i]);
    if (!own)
      return false;
    s->sizes = fp_keep_set(
        b, isl_set_coalesce(isl_set_intersect(isl_set_copy(s->sizes), isl_set_copy(own))));
  }
  return is_plausible(b, s->sizes);
}

static bool apply(fp_builder *b, fp_source_array *array, const split *s)
{
  fp_array *shape = array->array;
  if (shape->rank == FP_MAX_RANK)
    return fp_refuse_past_limit(b, "dimensions in an array", FP_MAX_RANK);
  for (unsigned d = shape->rank++; d > 1; d--) {
    shape->extents[d] = shape->extents[d - 1];
    for (size_t i = 0; i < array->accesses.count; i++)
      array->accesses.items[i].subscripts[d] = array->accesses.items[i].subscripts[d - 1];
  }
  shape->extents[1] = isl_pw_aff_copy(s->extent);
  array->length = s->length;
  array->splits++;
  for (size_t i = 0; i < array->accesses.count; i++) {
    array->accesses.items[i].leading = s->accesses[i].quotient;
    array->accesses.items[i].subscripts[1] = s->accesses[i].remainder;
  }
  const char *note = fp_arena_printf(
      &b->arena, "The flat array %s is read as rows, which its subscripts are assumed to stay in.",
      array->symbol->name);
  return fp_assume(b, isl_set_copy(s->sizes), note) ||
         fp_refuse_flat_index(b, array->accesses.items[0].node);
}

/* Symbolic rows. */

static int64_t content_of(const fp_index *x)
{
  int64_t content = fp_content(x->affine);
  for (unsigned i = 0; i < x->count; i++)
    content = fp_gcd(content, fp_content(x->terms[i].coefficient));
  return content;
}

/* Return the products of "x" divided by scale * factor, or NULL if that is not exact. */
static const fp_index *quotient_of(fp_builder *b, const fp_index *x, isl_pw_aff *factor,
                                   int64_t scale)
{
  const fp_index *whole = fp_index_divide(b, x, factor);
  fp_index *q = whole && content_of(whole) % scale == 0 ? FP_NEW(&b->arena, fp_index) : NULL;
  if (!q)
    return NULL;
  *q = *whole;
  for (unsigned i = 0; i <= q->count; i++) {
    isl_pw_aff **part = i < q->count ? &q->terms[i].coefficient : &q->affine;
    *part = fp_keep(
        b, isl_pw_aff_scale_down_val(isl_pw_aff_copy(*part), isl_val_int_from_si(b->isl, scale)));
  }
  return q;
}

static bool split_by_factor(fp_builder *b, const fp_source_array *array, isl_pw_aff *factor,
                            int64_t scale, split *s)
{
  *s = (split){.extent = fp_keep(b, scaled(b, isl_pw_aff_copy(factor), scale)),
               .accesses = FP_NEW_ARRAY(&b->arena, parts, array->accesses.count)};
  for (size_t i = 0; s->accesses && i < array->accesses.count; i++) {
    const fp_index *index = array->accesses.items[i].leading;
    s->accesses[i] = (parts){quotient_of(b, index, factor, scale), index->affine};
    if (!s->accesses[i].quotient)
      return false;
  }
  int64_t rest = 1;
  if (array->length && fp_is_number(array->length->affine, &rest) && rest == 0)
    s->length = quotient_of(b, array->length, factor, scale);
  return s->accesses && settle_all(b, array, s);
}

static int64_t common_scale(fp_builder *b, const fp_source_array *array, isl_pw_aff *factor)
{
  int64_t scale = 0;
  for (size_t i = 0; i < array->accesses.count; i++) {
    const fp_index *quotient = fp_index_divide(b, array->accesses.items[i].leading, factor);
    scale = fp_gcd(scale, quotient ? content_of(quotient) : 1);
  }
  return scale ? scale : 1;
}

/* The iterator of an enclosing loop that is not modelled is a parameter, but no row length. */
static bool holds_outer_iterator(const fp_builder *b, isl_pw_aff *factor)
{
  isl_space *space = isl_pw_aff_get_space(factor);
  bool holds = false;
  for (int i = 0; i < isl_space_dim(space, isl_dim_param); i++) {
    const fp_symbol *size = fp_parameter_named(b, isl_space_get_dim_name(space, isl_dim_param, i));
    holds |= size && size->is_iterator &&
             isl_pw_aff_involves_dims(factor, isl_dim_param, i, 1) == isl_bool_true;
  }
  isl_space_free(space);
  return holds;
}

/* Every product holds the innermost row length, so the factors of any one are the candidates. */
static bool choose_factor(fp_builder *b, const fp_source_array *array, const fp_product *product,
                          split *best)
{
  bool found = false;
  for (unsigned f = product->count; f-- > 0;) {
    if (holds_outer_iterator(b, product->factors[f]))
      continue;
    int64_t scales[] = {1, common_scale(b, array, product->factors[f])};
    for (unsigned k = 0; k < (scales[1] > 1 ? 2U : 1U); k++) {
      split s;
      if (!split_by_factor(b, array, product->factors[f], scales[k], &s))
        continue;
      if (!found || (is_universe(s.sizes) && !is_universe(best->sizes)))
        *best = s;
      found = true;
    }
  }
  return found;
}

static bool has_columns(const fp_source_array *array, const split *s)
{
  for (size_t i = 0; i < array->accesses.count; i++)
    if (fp_involves_iterators(s->accesses[i].remainder))
      return true;
  return false;
}

static bool is_number(isl_pw_aff *keep, int64_t wanted)
{
  int64_t value = 0;
  return fp_is_number(keep, &value) && value == wanted;
}

/* Return "x" with the size that stands for a product in place of its factors, or NULL. */
static const fp_index *with_name(fp_builder *b, const fp_index *x, const fp_product *product,
                                 fp_symbol *size)
{
  const fp_index *quotient = x;
  for (unsigned f = 0; f < product->count; f++)
    quotient = f && quotient && !is_number(quotient->affine, 0)
                   ? NULL
                   : fp_index_divide(b, quotient, product->factors[f]);
  isl_pw_aff *whole = isl_pw_aff_project_domain_on_params(fp_size(b, size));
  const fp_index *named = fp_index_from(b, fp_lift(whole, x->affine));
  isl_pw_aff_free(whole);
  return fp_index_add(b, fp_index_from(b, isl_pw_aff_copy(x->affine)),
                      fp_index_multiply(b, quotient, named));
}

/* In a[f*w*h + i], a loop up to w*h walks one row. Return whether all accesses have such rows. */
static bool name_products(fp_builder *b, fp_source_array *array, fp_symbol *size)
{
  const fp_index *whole =
      size->is_derived && size->definition && size->definition->binary == CXBinaryOperator_Mul
          ? fp_read_index(b, size->definition)
          : NULL;
  fp_forget_wraps(b);
  const fp_index **named = FP_NEW_ARRAY(&b->arena, const fp_index *, array->accesses.count);
  if (!whole || !named || whole->count != 1 || !is_number(whole->affine, 0) ||
      !is_number(whole->terms[0].coefficient, 1))
    return false;
  for (size_t i = 0; i < array->accesses.count; i++) {
    const fp_index *own = array->accesses.items[i].leading;
    named[i] = own->count ? with_name(b, own, &whole->terms[0], size) : own;
    if (!named[i])
      return false;
  }
  for (size_t i = 0; i < array->accesses.count; i++)
    array->accesses.items[i].leading = named[i];
  return true;
}

static bool split_product(fp_builder *b, fp_source_array *array, const fp_pending *access)
{
  split s = {0};
  bool is_split = choose_factor(b, array, &access->leading->terms[0], &s);
  for (size_t i = 0; !is_split && i < b->parameters.count; i++)
    if (name_products(b, array, b->parameters.items[i]))
      return true;
  if (!is_split)
    return !fp_index_pin(b, access->leading, true) && !fp_pin_unit_stride(b, access->leading) &&
           fp_refuse_flat_index(b, access->node);
  /* a[STRIDE * i] is a strided vector, not a column of a matrix. */
  if (!has_columns(array, &s) && fp_pin(b, s.extent, false))
    return false;
  /* A declared length that rows cannot express still decides where the next array lies. */
  if (array->length && !s.length)
    fp_note(b, fp_arena_printf(&b->arena, "%s is laid out with only the rows that are touched.",
                               array->symbol->name));
  return apply(b, array, &s);
}

/* Literal rows. */

static int64_t coefficient_of(isl_aff *keep, enum isl_dim_type kind, int position)
{
  isl_val *value = isl_val_abs(isl_aff_get_coefficient_val(keep, kind, position));
  int64_t number = value && isl_val_cmp_si(value, INT32_MAX) < 0 ? isl_val_get_num_si(value) : 1;
  isl_val_free(value);
  return number;
}

/* Return the multiples of "row" in "index", divided by it. */
static isl_aff *whole_rows(isl_aff *index, int64_t row)
{
  isl_ctx *isl = isl_aff_get_ctx(index);
  isl_aff *rows = isl_aff_copy(index);
  const enum isl_dim_type kinds[] = {isl_dim_param, isl_dim_in};
  for (size_t k = 0; k < FP_LENGTH(kinds); k++)
    for (int i = 0; i < isl_aff_dim(index, kinds[k]); i++)
      if (coefficient_of(index, kinds[k], i) % row)
        rows = isl_aff_set_coefficient_si(rows, kinds[k], i, 0);
  isl_val *constant = isl_val_div(isl_aff_get_constant_val(index), isl_val_int_from_si(isl, row));
  rows = isl_aff_scale_down_val(isl_aff_set_constant_si(rows, 0), isl_val_int_from_si(isl, row));
  return isl_aff_add_constant_val(rows, isl_val_floor(constant));
}

static isl_aff *plain_index(const fp_index *x)
{
  if (x->count || isl_pw_aff_isa_aff(x->affine) != isl_bool_true)
    return NULL;
  isl_aff *index = isl_pw_aff_as_aff(isl_pw_aff_copy(x->affine));
  return isl_aff_dim(index, isl_dim_div) == 0 ? index : isl_aff_free(index);
}

static parts divide_literal(fp_builder *b, const fp_index *x, int64_t row)
{
  isl_aff *index = plain_index(x);
  if (!index)
    return (parts){0};
  isl_pw_aff *rows = isl_pw_aff_from_aff(whole_rows(index, row));
  isl_pw_aff *rest =
      isl_pw_aff_sub(isl_pw_aff_from_aff(index), scaled(b, isl_pw_aff_copy(rows), row));
  return (parts){fp_index_from(b, rows), fp_keep(b, rest)};
}

/* Nothing forces this split, so it is made only where it holds for all sizes. */
static bool split_by_literal(fp_builder *b, const fp_source_array *array, int64_t row, split *s)
{
  isl_set *everywhere = isl_set_universe(isl_space_params_alloc(b->isl, 0));
  *s = (split){
      .extent = fp_keep(b, isl_pw_aff_val_on_domain(everywhere, isl_val_int_from_si(b->isl, row))),
      .accesses = FP_NEW_ARRAY(&b->arena, parts, array->accesses.count)};
  for (size_t i = 0; s->accesses && i < array->accesses.count; i++) {
    s->accesses[i] = divide_literal(b, array->accesses.items[i].leading, row);
    if (!s->accesses[i].quotient)
      return false;
  }
  if (array->length) {
    parts length = divide_literal(b, array->length, row);
    int64_t rest = 1;
    if (!length.quotient || !fp_is_number(length.remainder, &rest) || rest)
      return false;
    s->length = length.quotient;
  }
  return s->accesses && has_columns(array, s) && settle_all(b, array, s) && is_universe(s->sizes);
}

/* Return the least coefficient of an iterator that is above "after", or 0. */
static int64_t next_coefficient(const fp_source_array *array, int64_t after)
{
  int64_t least = 0;
  for (size_t i = 0; i < array->accesses.count; i++) {
    isl_aff *index = plain_index(array->accesses.items[i].leading);
    for (int d = 0; index && d < isl_aff_dim(index, isl_dim_in); d++) {
      int64_t coefficient = coefficient_of(index, isl_dim_in, d);
      if (coefficient > after && (!least || coefficient < least))
        least = coefficient;
    }
    isl_aff_free(index);
  }
  return least;
}

static bool find_literal(fp_builder *b, const fp_source_array *array, split *s)
{
  int64_t row = next_coefficient(array, 1);
  for (unsigned tried = 0; row && tried < MAX_CANDIDATES; tried++) {
    if (split_by_literal(b, array, row, s))
      return true;
    row = next_coefficient(array, row);
  }
  return false;
}

static const fp_pending *first_with_product(const fp_source_array *array)
{
  for (size_t i = 0; i < array->accesses.count; i++)
    if (array->accesses.items[i].leading->count)
      return &array->accesses.items[i];
  return NULL;
}

bool fp_delinearise(fp_builder *b, fp_source_array *array)
{
  bool is_flat = array->array->rank == 1;
  for (const fp_pending *a = first_with_product(array); a; a = first_with_product(array))
    if (!split_product(b, array, a))
      return false;
  split s;
  while (is_flat && array->array->rank < FP_MAX_RANK && find_literal(b, array, &s))
    if (!apply(b, array, &s))
      return false;
  for (size_t i = 0; i < array->accesses.count; i++)
    array->accesses.items[i].subscripts[0] = array->accesses.items[i].leading->affine;
  return true;
}
