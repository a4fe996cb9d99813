/* isl's expressions as C, with a bound on each one's magnitude. */
#include "c/emit/printer.h"

#include "support/number.h"

#include <isl/id.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void fp_require_fit(fp_printer *p, fp_expression value)
{
  double room = INT32_MAX - value.offset;
  if (room < 0)
    p->size_limit = 0;
  else if (value.slope > 0)
    p->size_limit = fmin(p->size_limit, room / value.slope);
}

const char *fp_enclosed(fp_printer *p, fp_expression value, fp_binding least)
{
  return value.binding < least ? FP_TEXT(p, "(%s)", value.text) : value.text;
}

const char *fp_operand_text(fp_printer *p, isl_ast_expr *take, fp_binding least)
{
  return fp_enclosed(p, fp_print_expression(p, take), least);
}

int fp_counter_level(isl_ast_expr *keep)
{
  if (isl_ast_expr_get_type(keep) != isl_ast_expr_id)
    return -1;
  isl_id *id = isl_ast_expr_id_get_id(keep);
  const char *name = isl_id_get_name(id);
  int level = name && name[0] == '#' ? (int)strtol(name + 1, NULL, 10) : -1;
  isl_id_free(id);
  return level;
}

bool fp_uses_counter(isl_ast_expr *keep, int level)
{
  if (isl_ast_expr_get_type(keep) != isl_ast_expr_op)
    return fp_counter_level(keep) == level;
  bool uses = false;
  for (int i = 0; !uses && i < isl_ast_expr_op_get_n_arg(keep); i++) {
    isl_ast_expr *operand = isl_ast_expr_op_get_arg(keep, i);
    uses = fp_uses_counter(operand, level);
    isl_ast_expr_free(operand);
  }
  return uses;
}

static fp_expression unprintable(fp_printer *p)
{
  fp_give_up(p, "its new loops could not be generated within the budget");
  return (fp_expression){"0", FP_ATOM, 0, 0};
}

/* A macro is cast too: the next build may give it another type. */
static fp_expression print_name(fp_printer *p, isl_ast_expr *keep)
{
  int level = fp_counter_level(keep);
  if (level >= 0)
    return p->loops[level].text ? p->loops[level] : unprintable(p);
  isl_id *id = isl_ast_expr_id_get_id(keep);
  const fp_parameter *size = id ? fp_region_find_parameter(p->region, isl_id_get_name(id)) : NULL;
  isl_id_free(id);
  if (!size)
    return unprintable(p);
  const fp_symbol *symbol = p->nest->origin->parameters.items[size - p->region->parameters.items];
  bool is_int = symbol->cursor.kind != CXCursor_MacroDefinition &&
                symbol->type.bits + symbol->type.is_unsigned <= 32;
  return (fp_expression){FP_TEXT(p, "%s%s", is_int ? "" : "(int)", fp_entry_name(p, symbol)),
                         FP_ATOM, 1, 0};
}

static fp_expression print_number(fp_printer *p, isl_ast_expr *keep)
{
  isl_val *value = isl_ast_expr_int_get_val(keep);
  double number = fp_val_to_double(value);
  isl_val_free(value);
  return (fp_expression){FP_TEXT(p, "%.0f", number), number < 0 ? FP_PRODUCT : FP_ATOM, 0,
                         fabs(number)};
}

static fp_expression either(fp_expression a, fp_expression b, const char *text, fp_binding binding)
{
  return (fp_expression){text, binding, fmax(a.slope, b.slope), fmax(a.offset, b.offset)};
}

static const char *infix(fp_printer *p, fp_expression a, const char *sign, fp_expression b,
                         fp_binding binding)
{
  return FP_TEXT(p, "%s %s %s", fp_enclosed(p, a, binding), sign, fp_enclosed(p, b, binding + 1));
}

static fp_expression logical(fp_printer *p, fp_expression a, const char *sign, fp_expression b,
                             fp_binding binding)
{
  /* Compilers warn of "a && b || c". */
  const char *left = fp_enclosed(p, a, a.binding == binding ? binding : FP_COMPARISON);
  return (fp_expression){FP_TEXT(p, "%s %s %s", left, sign, fp_enclosed(p, b, FP_COMPARISON)),
                         binding, 0, 1};
}

static const char *call(fp_printer *p, fp_helper helper, fp_expression a, fp_expression b)
{
  return FP_TEXT(p, "%s(%s, %s)", fp_helper_name(p, helper), a.text, b.text);
}

/* "b - a" reads better than isl's "-a + b". */
static const char *sum_text(fp_printer *p, fp_expression a, bool adds, fp_expression b)
{
  if (adds && a.binding == FP_PRODUCT && a.text[0] == '-' && b.text[0] != '-')
    return FP_TEXT(p, "%s - %s", fp_enclosed(p, b, FP_SUM), a.text + 1);
  return infix(p, a, adds ? "+" : "-", b, FP_SUM);
}

/* isl multiplies and divides by constants only. */
static fp_expression combine(fp_printer *p, enum isl_ast_expr_op_type type, fp_expression a,
                             fp_expression b)
{
  static const char *const comparisons[] = {"==", "<=", "<", ">=", ">"};
  switch (type) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return logical(p, a, "&&", b, FP_AND);
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return logical(p, a, "||", b, FP_OR);
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max:
    return either(a, b, call(p, type == isl_ast_expr_op_min ? FP_MIN : FP_MAX, a, b), FP_ATOM);
  case isl_ast_expr_op_add:
  case isl_ast_expr_op_sub:
    return (fp_expression){sum_text(p, a, type == isl_ast_expr_op_add, b), FP_SUM,
                           a.slope + b.slope, a.offset + b.offset};
  case isl_ast_expr_op_mul:
    return (fp_expression){infix(p, a, "*", b, FP_PRODUCT), FP_PRODUCT,
                           (a.slope * b.offset) + (b.slope * a.offset), a.offset * b.offset};
  case isl_ast_expr_op_fdiv_q:
    fp_require_fit(p, (fp_expression){.slope = a.slope, .offset = a.offset + b.offset});
    return (fp_expression){call(p, FP_FLOOR, a, b), FP_ATOM, a.slope / b.offset,
                           (a.offset / b.offset) + 1};
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return (fp_expression){infix(p, a, "/", b, FP_PRODUCT), FP_PRODUCT, a.slope / b.offset,
                           a.offset / b.offset};
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return (fp_expression){infix(p, a, "%", b, FP_PRODUCT), FP_PRODUCT, 0, b.offset};
  default:
    if (type < isl_ast_expr_op_eq || type > isl_ast_expr_op_gt)
      return unprintable(p);
    return (fp_expression){FP_TEXT(p, "%s %s %s", fp_enclosed(p, a, FP_SUM),
                                   comparisons[type - isl_ast_expr_op_eq],
                                   fp_enclosed(p, b, FP_SUM)),
                           FP_COMPARISON, 0, 1};
  }
}

static fp_expression print_operand(fp_printer *p, isl_ast_expr *keep, int position)
{
  return fp_print_expression(p, isl_ast_expr_op_get_arg(keep, position));
}

static fp_expression print_operation(fp_printer *p, isl_ast_expr *keep)
{
  enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(keep);
  fp_expression result = print_operand(p, keep, 0);
  if (type == isl_ast_expr_op_minus)
    return either(result, result, FP_TEXT(p, "-%s", fp_enclosed(p, result, FP_ATOM)), FP_PRODUCT);
  if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select) {
    fp_expression yes = print_operand(p, keep, 1);
    fp_expression no = print_operand(p, keep, 2);
    return either(yes, no,
                  FP_TEXT(p, "%s ? %s : %s", fp_enclosed(p, result, FP_OR),
                          fp_enclosed(p, yes, FP_OR), no.text),
                  FP_CHOICE);
  }
  for (int i = 1; i < isl_ast_expr_op_get_n_arg(keep); i++)
    result = combine(p, type, result, print_operand(p, keep, i));
  return result;
}

fp_expression fp_print_expression(fp_printer *p, isl_ast_expr *take)
{
  enum isl_ast_expr_type type = take ? isl_ast_expr_get_type(take) : isl_ast_expr_error;
  fp_expression result = type == isl_ast_expr_op    ? print_operation(p, take)
                         : type == isl_ast_expr_id  ? print_name(p, take)
                         : type == isl_ast_expr_int ? print_number(p, take)
                                                    : unprintable(p);
  isl_ast_expr_free(take);
  fp_require_fit(p, result);
  return result;
}

const char *fp_extent_text(fp_printer *p, const fp_array *array, unsigned dimension)
{
  return fp_operand_text(
      p, isl_ast_build_expr_from_pw_aff(p->outside, isl_pw_aff_copy(array->extents[dimension])),
      FP_ATOM);
}

static const char *element_text(fp_printer *p, const fp_array *array, const fp_buffer *buffer,
                                isl_ast_expr *keep)
{
  array = !array && buffer->is_in_place ? buffer->like : array;
  unsigned rank = array ? array->rank : buffer->rank;
  const char *name = array ? fp_entry_name(p, array->origin) : fp_place_of(p, buffer)->name;
  if (!rank)
    return array ? p->scalars[array->index] : name;
  /* Rows that were recovered from a flat subscript go back into one. */
  unsigned flat = array ? rank - fp_declared_rank(array->origin) : 0;
  fp_expression first = print_operand(p, keep, 1);
  const char *index =
      flat ? FP_TEXT(p, "(long long)%s", fp_enclosed(p, first, FP_ATOM)) : first.text;
  for (unsigned d = 1; d <= flat; d++)
    index =
        FP_TEXT(p, d > 1 ? "(%s) * %s + %s" : "%s * %s + %s", index, fp_extent_text(p, array, d),
                fp_enclosed(p, print_operand(p, keep, (int)d + 1), FP_PRODUCT));
  const char *text = FP_TEXT(p, "%s[%s]", name, index);
  for (unsigned d = flat + 1; d < rank; d++)
    text = FP_TEXT(p, "%s[%s]", text, print_operand(p, keep, (int)d + 1).text);
  return text;
}

const char *fp_element_text(fp_printer *p, const fp_array *array, const fp_buffer *buffer,
                            isl_ast_expr *take)
{
  const char *text = take ? element_text(p, array, buffer, take) : unprintable(p).text;
  isl_ast_expr_free(take);
  return text;
}
