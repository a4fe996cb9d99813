/* The values of sizes: from the options, from constants, and from the arguments of calls. */
#include "c/source/syntax.h"

#include <string.h>

static const fp_value unknown = {FP_VALUE_UNKNOWN, 0};

static fp_value derived(fp_value a, fp_value b, int64_t value)
{
  if (a.origin == FP_VALUE_UNKNOWN || b.origin == FP_VALUE_UNKNOWN)
    return unknown;
  bool passed = a.origin == FP_VALUE_ARGUMENT || b.origin == FP_VALUE_ARGUMENT;
  return (fp_value){passed ? FP_VALUE_ARGUMENT : FP_VALUE_CONSTANT, value};
}

static bool divide(enum CXBinaryOperatorKind kind, int64_t a, int64_t b, int64_t *result)
{
  if (b == 0 || (b == -1 && a == INT64_MIN))
    return false;
  *result = kind == CXBinaryOperator_Div ? a / b : a % b;
  return true;
}

static bool shift(enum CXBinaryOperatorKind kind, int64_t a, int64_t b, int64_t *result)
{
  if (a < 0 || b < 0 || b > 62)
    return false;
  if (kind == CXBinaryOperator_Shl)
    return !__builtin_mul_overflow(a, INT64_C(1) << b, result);
  *result = a >> b;
  return true;
}

static int64_t compare_or_combine(enum CXBinaryOperatorKind kind, int64_t a, int64_t b)
{
  switch (kind) {
  case CXBinaryOperator_LT:
    return a < b;
  case CXBinaryOperator_GT:
    return a > b;
  case CXBinaryOperator_LE:
    return a <= b;
  case CXBinaryOperator_GE:
    return a >= b;
  case CXBinaryOperator_EQ:
    return a == b;
  case CXBinaryOperator_NE:
    return a != b;
  case CXBinaryOperator_And:
    return a & b;
  case CXBinaryOperator_Xor:
    return a ^ b;
  case CXBinaryOperator_Or:
    return a | b;
  case CXBinaryOperator_LAnd:
    return a && b;
  default:
    return a || b;
  }
}

static bool operate(enum CXBinaryOperatorKind kind, int64_t a, int64_t b, int64_t *result)
{
  switch (kind) {
  case CXBinaryOperator_Add:
    return !__builtin_add_overflow(a, b, result);
  case CXBinaryOperator_Sub:
    return !__builtin_sub_overflow(a, b, result);
  case CXBinaryOperator_Mul:
    return !__builtin_mul_overflow(a, b, result);
  case CXBinaryOperator_Div:
  case CXBinaryOperator_Rem:
    return divide(kind, a, b, result);
  case CXBinaryOperator_Shl:
  case CXBinaryOperator_Shr:
    return shift(kind, a, b, result);
  default:
    *result = compare_or_combine(kind, a, b);
    return kind >= CXBinaryOperator_LT && kind <= CXBinaryOperator_LOr;
  }
}

static fp_value evaluate_unary(fp_file *file, const fp_syntax *node)
{
  fp_value a = fp_evaluate(file, node->children.items[0]);
  switch (node->unary) {
  case CXUnaryOperator_Plus:
    return a;
  case CXUnaryOperator_Minus:
    return a.value == INT64_MIN ? unknown : derived(a, a, -a.value);
  case CXUnaryOperator_Not:
    return derived(a, a, ~a.value);
  case CXUnaryOperator_LNot:
    return derived(a, a, !a.value);
  default:
    return unknown;
  }
}

static fp_value evaluate(fp_file *file, const fp_syntax *node)
{
  fp_syntax *const *operands = node->children.items;
  fp_value a;
  fp_value b;
  int64_t result = 0;
  switch (node->kind) {
  case CXCursor_IntegerLiteral:
    return (fp_value){FP_VALUE_CONSTANT, node->value};
  case CXCursor_DeclRefExpr:
    a = fp_symbol_value(file, node->symbol);
    return derived(a, a, a.value);
  case CXCursor_CStyleCastExpr:
    return fp_evaluate(file, operands[0]);
  case CXCursor_UnaryOperator:
    return evaluate_unary(file, node);
  case CXCursor_BinaryOperator:
    a = fp_evaluate(file, operands[0]);
    b = fp_evaluate(file, operands[1]);
    return operate(node->binary, a.value, b.value, &result) ? derived(a, b, result) : unknown;
  case CXCursor_ConditionalOperator:
    a = fp_evaluate(file, operands[0]);
    b = fp_evaluate(file, operands[a.value ? 1 : 2]);
    return derived(a, b, b.value);
  default:
    return unknown;
  }
}

static bool fits(int64_t value, fp_type type)
{
  unsigned magnitude = type.bits - !type.is_unsigned;
  if (value < 0 && type.is_unsigned)
    return false;
  return magnitude >= 63 || (value < 0 ? ~value : value) < INT64_C(1) << magnitude;
}

fp_value fp_evaluate(fp_file *file, const fp_syntax *node)
{
  if (node->type.kind != FP_TYPE_INTEGER || file->nesting >= 2 * FP_MAX_NESTING)
    return unknown;
  file->nesting++;
  fp_value result = evaluate(file, node);
  file->nesting--;
  return fits(result.value, node->type) ? result : unknown;
}

static fp_value argument_value(fp_file *file, const fp_symbol *argument)
{
  fp_value common = unknown;
  const fp_syntax_list *calls = &argument->function->calls;
  for (size_t i = 0; i < calls->count; i++) {
    const fp_syntax_list *passed = &calls->items[i]->children;
    fp_value value = argument->place < passed->count
                         ? fp_evaluate(file, passed->items[argument->place])
                         : unknown;
    if (value.origin == FP_VALUE_UNKNOWN || !fits(value.value, argument->type) ||
        (i > 0 && value.value != common.value))
      return unknown;
    common = (fp_value){FP_VALUE_ARGUMENT, value.value};
  }
  return common;
}

const fp_size_option *fp_given_size(const fp_file *file, const fp_symbol *symbol)
{
  for (size_t i = file->options->sizes.count; i-- > 0;)
    if (strcmp(file->options->sizes.items[i].name, fp_identifier(symbol)) == 0)
      return &file->options->sizes.items[i];
  return NULL;
}

static fp_value find_value(fp_file *file, const fp_symbol *symbol)
{
  const fp_size_option *given = fp_given_size(file, symbol);
  if (given)
    return (fp_value){FP_VALUE_GIVEN, given->value};
  if (symbol->kind == FP_FUNCTION || !fp_is_fixed(symbol))
    return unknown;
  if (symbol->function)
    return argument_value(file, symbol);
  return symbol->definition ? fp_evaluate(file, symbol->definition) : unknown;
}

fp_value fp_symbol_value(fp_file *file, fp_symbol *symbol)
{
  if (!symbol->is_evaluated) {
    /* Set first, so that a recursive call finds it unknown. */
    symbol->is_evaluated = true;
    symbol->value = find_value(file, symbol);
  }
  return symbol->value;
}

int64_t fp_pinned_value(fp_file *file, fp_symbol *size)
{
  fp_value own = fp_symbol_value(file, size);
  return own.origin == FP_VALUE_UNKNOWN ? 1 : own.value;
}
