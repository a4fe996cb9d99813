/* Comparing addresses. */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

/* How many pointers, each set from the one before, are followed back. */
enum { MAX_REBASINGS = 8 };

static const fp_index *difference(fp_builder *b, const fp_index *x, const fp_index *y)
{
  return fp_index_add(b, x, fp_index_negate(b, y));
}

/* Return "x - y" if they lie in one row. */
static const fp_index *gap_in_row(fp_builder *b, const fp_lvalue *x, const fp_lvalue *y)
{
  bool is_same = x->variable == y->variable && x->count == y->count && !x->offset && !y->offset;
  for (unsigned d = 0; is_same && d < x->count; d++) {
    const fp_index *gap = difference(b, x->subscripts[d], y->subscripts[d]);
    if (d + 1 == x->count)
      return gap;
    int64_t rows = 1;
    is_same = gap && !gap->count && fp_is_number(gap->affine, &rows) && !rows;
  }
  return NULL;
}

/* Return where the pointer of a place was set before the region, or 0. */
static size_t set_at(const fp_builder *b, const fp_lvalue *p)
{
  const fp_syntax *value = p->count == 1 && !p->offset
                               ? fp_entry_value(b->file, b->function, p->variable, b->first)
                               : NULL;
  return value ? value->first : 0;
}

/* After "end = a + n" before the region, "end" is a place in "a". */
static bool rebase(fp_builder *b, fp_lvalue *p)
{
  fp_induction walk = {.start = fp_use_entry_value(b, p->variable), .moved = p->subscripts[0]};
  fp_symbol *pointer = p->variable;
  *p = (fp_lvalue){0};
  b->trying++;
  bool done = fp_read_walk(b, pointer, &walk, p);
  b->trying--;
  return done;
}

static const fp_index *gap_by_entry_values(fp_builder *b, fp_lvalue x, fp_lvalue y)
{
  for (unsigned i = 0; i < MAX_REBASINGS && x.variable != y.variable; i++) {
    size_t x_set = set_at(b, &x);
    size_t y_set = set_at(b, &y);
    if ((!x_set && !y_set) || !rebase(b, x_set > y_set ? &x : &y))
      return NULL;
  }
  return gap_in_row(b, &x, &y);
}

static bool is_plain_pointer(const fp_builder *b, const fp_lvalue *p)
{
  /* The checks before rewritten loops may not be able to read a member. */
  return p->count == 1 && !p->offset &&
         !(p->variable->owner && b->file->reading_for == FP_FOR_REWRITING);
}

/* Nothing relates "begin" and "end", so their distance is a size of its own. */
static const fp_index *gap_as_size(fp_builder *b, const fp_lvalue *x, const fp_lvalue *y)
{
  if (!is_plain_pointer(b, x) || !is_plain_pointer(b, y) || x->variable == y->variable ||
      !fp_point_alike(x->variable->cursor, y->variable->cursor))
    return NULL;
  bool is_x_moved = fp_is_written(x->variable, b->first, b->last);
  bool is_x_end = is_x_moved == fp_is_written(y->variable, b->first, b->last)
                      ? x->variable->declared > y->variable->declared
                      : !is_x_moved;
  fp_symbol *size = is_x_end ? fp_distance_size(b->file, x->variable, y->variable)
                             : fp_distance_size(b->file, y->variable, x->variable);
  const fp_index *length = size ? fp_index_from(b, fp_size(b, size)) : NULL;
  const fp_index *gap = difference(b, x->subscripts[0], y->subscripts[0]);
  return is_x_end ? fp_index_add(b, gap, length) : difference(b, gap, length);
}

const fp_index *fp_read_distance(fp_builder *b, const fp_syntax *one, const fp_syntax *other)
{
  fp_lvalue x = {0};
  fp_lvalue y = {0};
  fp_rotation rotation = b->rotation;
  b->rotation.period = 0;
  if (!fp_read_place(b, one, &x) || !fp_read_place(b, other, &y) || !x.count)
    return NULL;
  /* Between swapped pointers, the distance would differ from turn to turn. */
  bool is_swapped = b->rotation.period;
  b->rotation = rotation;
  const fp_index *gap = is_swapped ? NULL : gap_by_entry_values(b, x, y);
  gap = gap || is_swapped || b->pinned_more ? gap : gap_as_size(b, &x, &y);
  if (!gap)
    fp_refuse_unrelated(b, one, other);
  return gap;
}

/* With a remainder that stays from 0 up to the row's length, quotient * length + remainder has the
 * sign of 2 * quotient + (remainder > 0). */
static isl_pw_aff *sign_by_rows(fp_builder *b, const fp_index *x, isl_pw_aff *factor, int carry)
{
  const fp_index *quotient = fp_index_divide(b, x, factor);
  if (!quotient || quotient->count)
    return NULL;
  isl_pw_aff *length = fp_keep(b, fp_lift(factor, x->affine));
  isl_pw_aff *rest =
      fp_keep(b, isl_pw_aff_sub(isl_pw_aff_copy(x->affine),
                                isl_pw_aff_mul(isl_pw_aff_copy(length), fp_number(b, carry))));
  isl_set *inside =
      isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(rest)),
                        isl_pw_aff_lt_set(isl_pw_aff_copy(rest), isl_pw_aff_copy(length)));
  isl_set *positive = isl_pw_aff_pos_set(isl_pw_aff_copy(factor));
  isl_set *where = isl_set_intersect_params(isl_set_copy(b->domain), isl_set_copy(positive));
  bool stays = isl_set_is_subset(where, inside) == isl_bool_true;
  isl_set_free(where);
  isl_set_free(inside);
  if (!stays) {
    isl_set_free(positive);
    return NULL;
  }
  fp_note_inexact(b, isl_set_complement(isl_set_copy(positive)));
  if (!fp_assume(b, positive, NULL))
    return NULL;
  isl_pw_aff *rows = isl_pw_aff_add(isl_pw_aff_copy(quotient->affine), fp_number(b, carry));
  return isl_pw_aff_add(isl_pw_aff_mul(rows, fp_number(b, 2)),
                        isl_set_indicator_function(isl_pw_aff_pos_set(isl_pw_aff_copy(rest))));
}

isl_pw_aff *fp_read_order(fp_builder *b, const fp_syntax *comparison)
{
  static const int carries[] = {0, 1, -1};
  const fp_index *x =
      fp_read_distance(b, comparison->children.items[0], comparison->children.items[1]);
  for (unsigned f = 0; x && x->count && f < x->terms[0].count; f++)
    for (size_t c = 0; c < FP_LENGTH(carries); c++) {
      isl_pw_aff *sign = sign_by_rows(b, x, x->terms[0].factors[f], carries[c]);
      if (sign)
        return sign;
    }
  return fp_require_affine(b, x, comparison);
}
