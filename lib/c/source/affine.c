/* Integer expressions as functions of iterators and sizes.
 *
 * Sums and products are right modulo the type's range whatever happens on the way, so a value is
 * watched for wrapping only where it is used: compared, divided, converted or made a subscript. */
#include "c/source/induction_variables.h"
#include "c/source/reasons.h"

enum { MAX_SHIFT = 62, MAX_TURNS = 3 };

static const fp_index *read_converted(fp_builder *b, const fp_syntax *operand, fp_type to,
                                      const fp_syntax *node)
{
  bool widens = to.bits > operand->type.bits;
  const fp_index *x = widens ? fp_read_value(b, operand) : fp_read_index(b, operand);
  if (!x || widens || (to.is_unsigned && !fp_is_narrow(to)))
    return x;
  if (fp_is_narrow(to))
    x = fp_index_from(b, fp_require_affine(b, x, operand));
  fp_watch_index(b, x, to, node);
  return x;
}

/* Without a prototype the tree shows no conversion: the function itself makes it. */
static const fp_index *read_argument(fp_builder *b, const fp_syntax *name)
{
  const fp_frame *frame = b->frame;
  const fp_syntax *given = frame->call->children.items[name->symbol->place];
  fp_type type = name->symbol->type;
  bool is_converted = given->type.bits != type.bits || given->type.is_unsigned != type.is_unsigned;
  b->frame = frame->caller;
  const fp_index *value =
      is_converted ? read_converted(b, given, type, given) : fp_read_value(b, given);
  if (is_converted && type.is_unsigned && !fp_is_narrow(type))
    fp_watch_index(b, value, type, given);
  b->frame = frame;
  return value;
}

/* A walker's start may name an iterator's variable at a point before its loop. */
static bool is_in_loop(const fp_builder *b, const fp_syntax *name, const fp_loop *loop)
{
  const fp_syntax *node = b->open_loops[loop->depth];
  return b->frame || (name->first > node->children.items[0]->last && name->first <= node->last);
}

/* After "n = m->cols" or "n = sizes[0]", the reader knows the size as n. */
static bool is_load(const fp_syntax *node)
{
  node = fp_without_casts(node);
  return node->field || node->kind == CXCursor_ArraySubscriptExpr ||
         node->unary == CXUnaryOperator_Deref;
}

static bool names_assigned(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (names_assigned(node->children.items[i]))
      return true;
  const fp_symbol *variable = fp_named_variable(node);
  return variable && variable->writes.count;
}

static bool names_argument(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (names_argument(node->children.items[i]))
      return true;
  const fp_symbol *variable = fp_named_variable(node);
  return variable &&
         (variable->function || (variable->definition && names_argument(variable->definition)));
}

/* In a report, "int m = n - 2;" before a nest is a temporary of the region. A comment's region is
 * the nest alone, but should read the same. */
static const fp_index *read_declared(fp_builder *b, fp_symbol *local)
{
  const fp_syntax *start = local->definition;
  if (b->file->reading_for != FP_FOR_COMMENTS || !start || !fp_is_fixed(local) || is_load(start) ||
      names_assigned(start) || fp_names_variable(start, local) || !names_argument(start) ||
      fp_given_size(b->file, local))
    return NULL;
  b->trying++;
  const fp_index *value = fp_read_value(b, start);
  b->trying--;
  return value && !value->count ? value : NULL;
}

/* Does its value come from an assignment? Other sizes have one value, and keep their names. */
static bool is_assigned(const fp_symbol *variable)
{
  return variable->writes.count || (variable->definition && names_assigned(variable->definition));
}

/* Return the affine value that the code has just given a local, as in "i = n - 2;", or
 * NULL. Rewritten code reads the variable itself, which needs no proof. */
static const fp_index *read_assigned(fp_builder *b, const fp_syntax *name)
{
  fp_symbol *local = name->symbol;
  if (b->file->reading_for == FP_FOR_REWRITING || !fp_may_walk(b, local) || !is_assigned(local) ||
      fp_symbol_value(b->file, local).origin != FP_VALUE_UNKNOWN)
    return NULL;
  fp_induction walk = fp_walk_before(b, local, name);
  bool is_set_in_loop = walk.start && b->loop && fp_syntax_contains(b->open_loops[0], walk.start);
  /* As a condition on data, that costs less. */
  if (!walk.moved || walk.is_absolute || !fp_index_is_fixed_from(walk.moved, 0) ||
      (is_set_in_loop && b->is_choosing))
    return NULL;
  const fp_syntax *start =
      walk.start ? walk.start : fp_entry_value(b->file, b->function, local, b->first);
  if (!start || is_load(start) || fp_names_variable(start, local))
    return NULL;
  b->trying++;
  b->open_walks++;
  const fp_index *value = fp_index_add(b, fp_read_value(b, start), walk.moved);
  b->open_walks--;
  b->trying--;
  if (!value || value->count)
    return NULL;
  if (name->type.is_unsigned || fp_is_narrow(name->type) || walk.is_modular)
    fp_watch_index(b, value, name->type, name);
  return value;
}

static const fp_index *read_name(fp_builder *b, const fp_syntax *name)
{
  fp_symbol *symbol = name->symbol;
  const fp_use *use = fp_use_of(b, symbol);
  if (b->frame && symbol->function == b->frame->call->symbol)
    return read_argument(b, name);
  if (use->loop && is_in_loop(b, name, use->loop))
    return fp_index_from(b, fp_iterator(b, use->loop->depth));
  if (use->is_temporary)
    return fp_read_value(b, symbol->definition);
  bool changes = !fp_is_constant(symbol) && fp_is_written(symbol, b->first, b->last);
  const fp_index *value = changes ? fp_read_counter(b, name) : NULL;
  if (!value)
    value = read_assigned(b, name);
  if (!value && !changes)
    value = read_declared(b, symbol);
  if (!value && !changes)
    return fp_index_from(b, fp_size(b, symbol));
  if (!value)
    fp_refuse_changing_size(b, name);
  return value;
}

static const fp_index *read_load(fp_builder *b, const fp_syntax *node)
{
  fp_symbol *element =
      b->file->reading_for == FP_FOR_REWRITING && !b->trying ? fp_element_named(b, node) : NULL;
  const fp_index *size = element ? fp_index_from(b, fp_size(b, element)) : fp_read_derived(b, node);
  if (!size)
    fp_refuse_data(b, node);
  return size;
}

static const fp_index *read_member(fp_builder *b, const fp_syntax *node)
{
  fp_symbol *member = fp_member_named(b, node);
  if (!member && !fp_selects_plain_fields(node, false))
    fp_refuse_member(b, node);
  else if (!member)
    return read_load(b, node);
  else if (member->type.is_volatile)
    fp_refuse_volatile(b, node);
  else if (fp_is_written(member, b->first, b->last))
    fp_refuse_changing_size(b, node);
  else
    return fp_index_from(b, fp_size(b, member));
  return NULL;
}

/* What is not affine may still be a number, once its sizes are pinned. */
static const fp_index *read_as_number(fp_builder *b, const fp_syntax *node)
{
  if (fp_pin_expression(b, node))
    return fp_index_from(b, fp_number(b, fp_evaluate(b->file, node).value));
  const fp_index *size = fp_read_derived(b, node);
  if (!size)
    fp_refuse_operation(b, node);
  return size;
}

/* The right operand of "node" is "function", which must be a number. */
static const fp_index *read_by_size(fp_builder *b, const fp_syntax *node, isl_pw_aff *function)
{
  const fp_index *size = fp_pin(b, function, !b->trying) ? NULL : fp_read_derived(b, node);
  if (!size && !b->pinned_more)
    fp_refuse_divisor(b, node);
  return size;
}

static bool is_never_negative(const fp_builder *b, isl_pw_aff *keep)
{
  isl_set *where = isl_pw_aff_nonneg_set(isl_pw_aff_copy(keep));
  bool always = isl_set_is_subset(b->domain, where) == isl_bool_true;
  isl_set_free(where);
  return always;
}

/* C rounds a quotient towards zero; a shift or a mask rounds down. */
static const fp_index *divide(fp_builder *b, const fp_syntax *node, int64_t divisor, bool remainder)
{
  isl_pw_aff *value = fp_read_affine(b, node->children.items[0]);
  bool truncates = node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_Rem;
  isl_pw_aff *size = fp_number(b, divisor < 0 ? -divisor : divisor);
  isl_pw_aff *quotient =
      !truncates || node->type.is_unsigned || is_never_negative(b, value)
          ? isl_pw_aff_floor(isl_pw_aff_div(isl_pw_aff_copy(value), isl_pw_aff_copy(size)))
          : isl_pw_aff_tdiv_q(isl_pw_aff_copy(value), isl_pw_aff_copy(size));
  if (remainder)
    return fp_index_from(b, isl_pw_aff_sub(value, isl_pw_aff_mul(quotient, size)));
  isl_pw_aff_free(value);
  isl_pw_aff_free(size);
  return fp_index_from(b, divisor < 0 ? isl_pw_aff_neg(quotient) : quotient);
}

/* "(i + 1) % n", where the left side never reaches a few times n: that many affine pieces. */
static const fp_index *read_wrap_around(fp_builder *b, const fp_syntax *node)
{
  const fp_index *period = fp_read_value(b, node->children.items[1]);
  if (!period || period->count || fp_involves_iterators(period->affine) ||
      isl_pw_aff_is_cst(period->affine) != isl_bool_false)
    return NULL;
  const fp_index *left = fp_read_value(b, node->children.items[0]);
  if (!left || left->count || !fp_involves_iterators(left->affine) ||
      !is_never_negative(b, left->affine))
    return NULL;
  isl_pw_aff *rest = left->affine;
  isl_pw_aff *value = isl_pw_aff_copy(rest);
  for (int turns = 0; turns < MAX_TURNS; turns++) {
    rest = fp_keep(b, isl_pw_aff_sub(isl_pw_aff_copy(rest), isl_pw_aff_copy(period->affine)));
    isl_set *beyond = fp_keep_set(b, isl_pw_aff_nonneg_set(isl_pw_aff_copy(rest)));
    if (isl_set_is_disjoint(b->domain, beyond) == isl_bool_true)
      return fp_index_from(b, value);
    value = isl_pw_aff_cond(isl_set_indicator_function(isl_set_copy(beyond)), isl_pw_aff_copy(rest),
                            value);
  }
  isl_pw_aff_free(value);
  return NULL;
}

static const fp_index *read_by_constant(fp_builder *b, const fp_syntax *node)
{
  const fp_index *wrapped = node->binary == CXBinaryOperator_Rem ? read_wrap_around(b, node) : NULL;
  if (wrapped)
    return wrapped;
  int64_t c = 0;
  isl_pw_aff *right = fp_keep(b, fp_read_affine(b, node->children.items[1]));
  if (!right || !fp_is_number(right, &c))
    return right ? read_by_size(b, node, right) : NULL;
  bool is_shift = c >= 0 && c <= MAX_SHIFT;
  if (c && (node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_Rem))
    return divide(b, node, c, node->binary == CXBinaryOperator_Rem);
  if (node->binary == CXBinaryOperator_Shr && is_shift)
    return divide(b, node, INT64_C(1) << c, false);
  if (node->binary == CXBinaryOperator_Shl && is_shift)
    return fp_index_multiply(b, fp_read_index(b, node->children.items[0]),
                             fp_index_from(b, fp_number(b, INT64_C(1) << c)));
  if (node->binary == CXBinaryOperator_And && c >= 0 && c < INT64_MAX && (c & (c + 1)) == 0)
    return divide(b, node, c + 1, true);
  return read_as_number(b, node);
}

static const fp_index *read_arithmetic(fp_builder *b, const fp_syntax *node)
{
  const fp_index *x = fp_read_index(b, node->children.items[0]);
  const fp_index *y = x ? fp_read_index(b, node->children.items[1]) : NULL;
  if (!y)
    return NULL;
  if (node->binary == CXBinaryOperator_Sub)
    y = fp_index_negate(b, y);
  x = node->binary == CXBinaryOperator_Mul ? fp_index_multiply(b, x, y) : fp_index_add(b, x, y);
  if (!x)
    fp_refuse_product(b, node);
  const fp_index *size = x && x->count && b->names_products && node->binary == CXBinaryOperator_Mul
                             ? fp_read_derived(b, node)
                             : NULL;
  return size ? size : x;
}

static const fp_index *read_truth(fp_builder *b, const fp_syntax *node)
{
  return fp_index_from(b, isl_set_indicator_function(fp_read_condition(b, node)));
}

/* Read "k++", "--k" or "k -= 2". */
static const fp_index *read_stepped(fp_builder *b, const fp_syntax *node)
{
  const fp_syntax *name = node->children.items[0];
  fp_symbol *counter = fp_named_variable(name);
  if (!counter || !fp_may_walk(b, counter) || fp_use_of(b, counter)->loop ||
      fp_is_narrow(name->type))
    return read_as_number(b, node);
  const fp_index *value = fp_read_index(b, name);
  if (!value)
    return NULL;
  int ahead = (node->unary == CXUnaryOperator_PreInc) - (node->unary == CXUnaryOperator_PreDec);
  const fp_index *step = node->binary ? fp_read_value(b, node->children.items[1])
                                      : fp_index_from(b, fp_number(b, ahead));
  return fp_index_add(b, value,
                      node->binary == CXBinaryOperator_SubAssign ? fp_index_negate(b, step) : step);
}

static const fp_index *read_binary(fp_builder *b, const fp_syntax *node)
{
  switch (node->binary) {
  case CXBinaryOperator_Add:
  case CXBinaryOperator_Sub:
  case CXBinaryOperator_Mul:
    return read_arithmetic(b, node);
  case CXBinaryOperator_Div:
  case CXBinaryOperator_Rem:
  case CXBinaryOperator_Shl:
  case CXBinaryOperator_Shr:
  case CXBinaryOperator_And:
    return read_by_constant(b, node);
  case CXBinaryOperator_AddAssign:
  case CXBinaryOperator_SubAssign:
    return read_stepped(b, node);
  default:
    return fp_is_logical(node) ? read_truth(b, node) : read_as_number(b, node);
  }
}

static const fp_index *read_unary(fp_builder *b, const fp_syntax *node)
{
  switch (node->unary) {
  case CXUnaryOperator_Plus:
    return fp_read_index(b, node->children.items[0]);
  case CXUnaryOperator_Minus:
    return fp_index_negate(b, fp_read_index(b, node->children.items[0]));
  case CXUnaryOperator_LNot:
    return read_truth(b, node);
  case CXUnaryOperator_PostInc:
  case CXUnaryOperator_PostDec:
  case CXUnaryOperator_PreInc:
  case CXUnaryOperator_PreDec:
    return read_stepped(b, node);
  case CXUnaryOperator_Deref:
    return read_load(b, node);
  default:
    return read_as_number(b, node);
  }
}

static const fp_index *read_integer(fp_builder *b, const fp_syntax *node)
{
  fp_syntax *const *operands = node->children.items;
  switch (node->kind) {
  case CXCursor_IntegerLiteral:
    return fp_index_from(b, fp_number(b, node->value));
  case CXCursor_DeclRefExpr:
    return read_name(b, node);
  case CXCursor_CStyleCastExpr:
    return read_converted(b, operands[0], node->type, node);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    return read_binary(b, node);
  case CXCursor_UnaryOperator:
    return read_unary(b, node);
  case CXCursor_ConditionalOperator:
    return fp_read_choice(b, operands[0], operands[1], operands[2]);
  case CXCursor_CallExpr:
    return fp_read_call(b, node);
  case CXCursor_ArraySubscriptExpr:
    return read_load(b, node);
  case CXCursor_MemberRefExpr:
    return read_member(b, node);
  default:
    fp_refuse_operation(b, node);
    return NULL;
  }
}

const fp_index *fp_read_index(fp_builder *b, const fp_syntax *node)
{
  const fp_index *x = NULL;
  b->nesting++;
  if (node->type.is_volatile)
    fp_refuse_volatile(b, node);
  else if (node->type.kind != FP_TYPE_INTEGER)
    fp_refuse_not_integer(b, node);
  else if (b->nesting > FP_MAX_NESTING)
    fp_refuse_past_limit(b, "levels in an expression", FP_MAX_NESTING);
  else if (++b->terms_read > FP_MAX_TERMS_READ)
    fp_refuse_complexity(b);
  else if (!b->pinned_more)
    x = read_integer(b, node);
  if (x)
    fp_note_value(b, node);
  b->nesting--;
  return x;
}

const fp_index *fp_read_value(fp_builder *b, const fp_syntax *node)
{
  const fp_index *x = fp_read_index(b, node);
  if (node->type.is_unsigned && node->kind != CXCursor_DeclRefExpr)
    fp_watch_index(b, x, node->type, node);
  return x;
}

isl_pw_aff *fp_require_affine(fp_builder *b, const fp_index *x, const fp_syntax *node)
{
  if (x && x->count && !fp_index_pin(b, x, !b->trying))
    fp_refuse_size_product(b, node);
  return x && !x->count ? isl_pw_aff_copy(x->affine) : NULL;
}

isl_pw_aff *fp_read_affine(fp_builder *b, const fp_syntax *node)
{
  const fp_index *x = fp_read_value(b, node);
  if (x && x->count && !b->names_products && !fp_index_pin(b, x, !b->trying)) {
    b->names_products = true;
    x = fp_read_value(b, node);
    b->names_products = false;
  }
  return b->pinned_more ? NULL : fp_require_affine(b, x, node);
}
