/* Proving that a subscript stays in its row. Subscripts and loop bounds are read as linear forms.
 * To show that a form is not negative, each iterator is replaced by the bound that makes it least,
 * from the innermost loop outwards. Macros stay symbols, so that the proof holds under any -D. */
#include "c/source/storage.h"

#include <stdlib.h>

enum { MAX_TERMS = 8 };
/* Below this, sums do not wrap in int. */
enum { MAX_NUMBER = 1 << 24 };

/* constant + sum(factor * symbol) */
typedef struct {
  int64_t constant;
  struct {
    const fp_symbol *symbol;
    int64_t factor;
  } terms[MAX_TERMS];
  unsigned count;
} linear_form;

typedef struct {
  fp_subscript_context context;
  bool takes_values; /* those of this build */
  const fp_syntax *column, *length;
} prover;

bool fp_has_conditional(const fp_storage_file *f, const fp_syntax *node)
{
  fp_text_range span = fp_text_range_of(&f->listing, node);
  for (const fp_token *token = fp_token_at(&f->listing, span.begin);
       *token->text && token->span.begin < span.end; token++)
    if ((token->starts_directive && !fp_is_one_of(token + 1, "pragma line")) ||
        fp_may_gain_effects(f, (fp_tokens){token, token + 1}, false))
      return true;
  return !span.end;
}

/* Loops. */

static bool is_wide_integer(fp_type type)
{
  return type.kind == FP_TYPE_INTEGER && type.bits >= 32 && !type.is_volatile;
}

/* Return what "advance" adds to its variable, or 0. */
static int64_t constant_step(fp_file *file, const fp_syntax *advance)
{
  if (fp_is_increment(advance))
    return advance->unary == CXUnaryOperator_PostInc || advance->unary == CXUnaryOperator_PreInc
               ? 1
               : -1;
  int sign = (advance->binary == CXBinaryOperator_AddAssign) -
             (advance->binary == CXBinaryOperator_SubAssign);
  if (!sign || !advance->children.items[1]->is_constant)
    return 0;
  fp_value step = fp_evaluate(file, advance->children.items[1]);
  return step.origin != FP_VALUE_UNKNOWN && step.value > 0 && step.value < MAX_NUMBER
             ? sign * step.value
             : 0;
}

static const fp_syntax *first_value(const fp_syntax *start, const fp_symbol *iterator)
{
  if (start->binary == CXBinaryOperator_Assign &&
      fp_named_variable(start->children.items[0]) == iterator)
    return start->children.items[1];
  if (!fp_is_declared_in(iterator, start) || fp_has_effects(start))
    return NULL;
  return iterator->definition;
}

/* An unsigned iterator must not step below zero, nor its limit wrap around. */
static bool read_test(fp_counted_loop *loop, const fp_syntax *test, int64_t step)
{
  while (test->binary == CXBinaryOperator_LAnd)
    test = test->children.items[0];
  loop->excludes_limit = test->binary == (step < 0 ? CXBinaryOperator_GT : CXBinaryOperator_LT);
  if (!loop->excludes_limit &&
      test->binary != (step < 0 ? CXBinaryOperator_GE : CXBinaryOperator_LE))
    return false;
  const fp_syntax *tested = test->children.items[0];
  const fp_syntax *name =
      tested->kind == CXCursor_CStyleCastExpr && tested->type.bits >= loop->iterator->type.bits
          ? tested->children.items[0]
          : tested;
  loop->limit = test->children.items[1];
  if (fp_named_variable(name) != loop->iterator || !is_wide_integer(tested->type))
    return false;
  return (!tested->type.is_unsigned && !name->type.is_unsigned) ||
         ((loop->limit->is_constant || fp_named_variable(loop->limit)) &&
          (step > 0 || (step == -1 && loop->excludes_limit)));
}

static bool may_change_header(const fp_storage_file *f, const fp_syntax *loop)
{
  const fp_token *first = fp_token_at(&f->listing, fp_offset_of(loop));
  return *first->text && fp_may_change_form(f, (fp_tokens){first, fp_skip_token(first + 1)});
}

fp_counted_loop fp_read_counted_loop(const fp_storage_file *f, const fp_syntax *loop,
                                     const fp_counted_loop *outer)
{
  const fp_counted_loop other = {.outer = outer};
  if (loop->kind != CXCursor_ForStmt || loop->children.count != 4)
    return other;
  fp_syntax *const *parts = loop->children.items;
  int64_t step = constant_step(f->listing.file, parts[2]);
  const fp_symbol *iterator = step ? fp_named_variable(parts[2]->children.items[0]) : NULL;
  if (!iterator || iterator->is_static || iterator->is_address_taken ||
      !is_wide_integer(iterator->type) ||
      fp_is_written(iterator, parts[1]->first, parts[1]->last) ||
      fp_is_written(iterator, parts[3]->first, parts[3]->last) || fp_has_entry_point(parts[3]))
    return other;
  fp_counted_loop counted = {.outer = outer,
                             .iterator = iterator,
                             .first = first_value(parts[0], iterator),
                             .body = parts[3],
                             .counts_down = step < 0,
                             .has_conditional =
                                 fp_has_conditional(f, loop) || may_change_header(f, loop)};
  return counted.first && read_test(&counted, parts[1], step) ? counted : other;
}

/* Linear forms. */

static bool add_term(linear_form *form, const fp_symbol *symbol, int64_t factor)
{
  unsigned t = 0;
  while (t < form->count && form->terms[t].symbol != symbol)
    t++;
  if (t == MAX_TERMS)
    return false;
  if (t == form->count)
    form->terms[form->count++].factor = 0;
  form->terms[t].symbol = symbol;
  form->terms[t].factor += factor;
  if (!form->terms[t].factor)
    form->terms[t] = form->terms[--form->count];
  return true;
}

static bool is_counting(const prover *p, const fp_counted_loop *loop, const fp_symbol *symbol)
{
  return loop->iterator == symbol && fp_syntax_contains(loop->body, p->column) &&
         (p->takes_values || !loop->has_conditional);
}

/* Has it one value for as long as "loops" stay in their iterations? */
static bool is_steady(const prover *p, const fp_counted_loop *loops, const fp_symbol *symbol)
{
  fp_event_list events = fp_events_of(p->context.f->preprocessed, symbol->name);
  for (size_t i = 0; symbol->kind == FP_CONSTANT && i < events.count; i++)
    if (events.items[i].kind == FP_UNDEFINES)
      return false;
  for (; loops; loops = loops->outer)
    if (is_counting(p, loops, symbol))
      return true;
  return symbol->kind == FP_CONSTANT ||
         (symbol->kind == FP_VARIABLE && !symbol->is_static && fp_is_fixed(symbol) &&
          (p->takes_values || !p->context.has_conditional));
}

/* A literal that a macro or sizeof gives may differ in another build. */
static bool is_number(const prover *p, const fp_syntax *node, int64_t *number)
{
  const fp_storage_file *f = p->context.f;
  if (!p->takes_values) {
    const fp_token *token = node->kind == CXCursor_IntegerLiteral
                                ? fp_written_token(f, clang_getCursorLocation(node->cursor))
                                : NULL;
    if (!token || token->kind != CXToken_Literal)
      return false;
  }
  fp_value value = fp_evaluate(f->listing.file, node);
  *number = value.value;
  return value.origin != FP_VALUE_UNKNOWN && value.value > -MAX_NUMBER && value.value < MAX_NUMBER;
}

/* Add factor * node, which is evaluated inside "loops". */
static bool add_node(const prover *p, const fp_counted_loop *loops, linear_form *form,
                     const fp_syntax *node, int64_t factor)
{
  int64_t number = 0;
  if (!is_wide_integer(node->type) || llabs(factor) >= MAX_NUMBER)
    return false;
  if (is_number(p, node, &number)) {
    form->constant += factor * number;
    return true;
  }
  fp_syntax *const *operands = node->children.items;
  if (node->kind == CXCursor_DeclRefExpr)
    return is_steady(p, loops, node->symbol) && add_term(form, node->symbol, factor);
  /* Widening would keep the effect of an unsigned sum that has wrapped. */
  if (node->kind == CXCursor_CStyleCastExpr)
    return node->children.count == 1 && node->type.bits >= operands[0]->type.bits &&
           (!operands[0]->type.is_unsigned || !operands[0]->children.count) &&
           add_node(p, loops, form, operands[0], factor);
  if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub)
    return add_node(p, loops, form, operands[0], factor) &&
           add_node(p, loops, form, operands[1],
                    node->binary == CXBinaryOperator_Add ? factor : -factor);
  for (unsigned side = 0; node->binary == CXBinaryOperator_Mul && side < 2; side++)
    if (is_number(p, operands[side], &number))
      return add_node(p, loops, form, operands[!side], factor * number);
  return false;
}

static int64_t factor_of(const linear_form *form, const fp_symbol *symbol)
{
  for (unsigned t = 0; t < form->count; t++)
    if (form->terms[t].symbol == symbol)
      return form->terms[t].factor;
  return 0;
}

static bool is_never_negative(const prover *p, linear_form form)
{
  for (const fp_counted_loop *loop = p->context.loops; loop; loop = loop->outer) {
    int64_t factor = loop->iterator && is_counting(p, loop, loop->iterator)
                         ? factor_of(&form, loop->iterator)
                         : 0;
    if (!factor)
      continue;
    bool takes_limit = (factor < 0) != loop->counts_down;
    add_term(&form, loop->iterator, -factor);
    form.constant += takes_limit && loop->excludes_limit ? llabs(factor) : 0;
    if (!add_node(p, loop->outer, &form, takes_limit ? loop->limit : loop->first, factor))
      return false;
  }
  if (!form.count)
    return form.constant >= 0;
  /* A row has an element, so it is enough that the form is no less than its length less one. */
  return add_node(p, NULL, &form, p->length, -1) && !form.count && form.constant >= -1;
}

/* Is "node" less than the length of a row, or with "slack" 1 at most that? */
static bool is_below_length(const prover *p, const fp_syntax *node, int64_t slack)
{
  linear_form room = {.constant = slack - 1};
  return add_node(p, p->context.loops, &room, node, -1) && add_node(p, NULL, &room, p->length, 1) &&
         is_never_negative(p, room);
}

static bool is_natural(const prover *p, const fp_syntax *node)
{
  linear_form form = {0};
  return add_node(p, p->context.loops, &form, node, 1) && is_never_negative(p, form);
}

static bool stays_in_row(const prover *p)
{
  fp_syntax *const *operands = p->column->children.items;
  if (p->column->binary == CXBinaryOperator_Rem)
    return (p->column->type.is_unsigned || is_natural(p, operands[0])) &&
           is_natural(p, operands[1]) && is_below_length(p, operands[1], 1);
  const fp_syntax *most = p->column->binary == CXBinaryOperator_And ? operands[1] : p->column;
  return is_natural(p, most) && is_below_length(p, most, 0);
}

fp_row_proof fp_prove_row(fp_subscript_context context, fp_symbol *array, const fp_syntax *column)
{
  fp_syntax_list sizes = fp_declared_sizes(context.f->listing.file, array);
  if (!sizes.count)
    return FP_ROW_UNKNOWN;
  prover p = {.context = context, .column = column, .length = sizes.items[0]};
  if (stays_in_row(&p))
    return FP_ROW_KEPT;
  p.takes_values = true;
  return stays_in_row(&p) ? FP_ROW_KEPT_HERE : FP_ROW_UNKNOWN;
}
