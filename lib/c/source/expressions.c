/* The reads and writes of an expression, in the order that the model gives them: the right-hand
 * side from left to right, then a compound target's read, then the write. */
#include "c/source/reasons.h"

#include <string.h>

static bool add_access(fp_builder *b, const fp_syntax *node, fp_access_kind kind)
{
  if (node->type.is_volatile)
    return fp_refuse_volatile(b, node);
  if (node->kind == CXCursor_MemberRefExpr)
    return fp_member_named(b, node) ? fp_add_scalar(b, node, kind) : fp_add_element(b, node, kind);
  if (node->kind == CXCursor_DeclRefExpr)
    return fp_add_scalar(b, node, kind);
  if (fp_is_indirection(node))
    return fp_add_element(b, node, kind);
  return fp_refuse_construct(b, node);
}

static bool add_update(fp_builder *b, const fp_syntax *node)
{
  const fp_syntax *target = node->children.items[0];
  const fp_syntax *value = node->binary ? node->children.items[1] : NULL;
  if (fp_is_address(target) && node->binary == CXBinaryOperator_Assign)
    return fp_add_pointer_move(b, target, value);
  if (fp_is_address(target))
    return fp_add_pointer_move(b, target, NULL) && (!value || fp_add_effects(b, value));
  return (!node->binary || fp_add_effects(b, value)) &&
         (node->binary == CXBinaryOperator_Assign || add_access(b, target, FP_READ)) &&
         add_access(b, target, FP_WRITE);
}

static bool touches_data(const fp_builder *b, const fp_syntax *node)
{
  fp_symbol *variable = fp_named_variable(node);
  if (variable)
    return variable->type.kind == FP_TYPE_POINTER || variable->type.kind == FP_TYPE_ARRAY ||
           (!fp_use_of(b, variable)->loop && fp_is_written(variable, b->first, b->last));
  for (size_t i = 0; i < node->children.count; i++)
    if (touches_data(b, node->children.items[i]))
      return true;
  return node->field || node->kind == CXCursor_CallExpr;
}

/* "?:", "&&" and "||": the first operand decides which of the others run. */
static bool add_choice(fp_builder *b, const fp_syntax *node)
{
  fp_syntax *const *operands = node->children.items;
  bool matters = touches_data(b, operands[1]) || (!node->binary && touches_data(b, operands[2]));
  fp_outcomes test =
      matters ? fp_read_outcomes(b, operands[0]) : (fp_outcomes){b->domain, b->domain, false};
  return fp_add_effects(b, operands[0]) &&
         fp_add_branch(b, fp_add_effects, operands[1],
                       node->binary == CXBinaryOperator_LOr ? test.no : test.yes, test.is_exact) &&
         (node->binary || fp_add_branch(b, fp_add_effects, operands[2], test.no, test.is_exact));
}

static bool is_product(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_Mul && fp_is_flop(node);
}

static bool add_operands(fp_builder *b, const fp_syntax *node)
{
  const fp_statement *statement = b->statement;
  for (size_t i = 0; i < node->children.count; i++) {
    size_t first = statement->references.count, scalars = statement->scalars.count;
    if (!fp_add_effects(b, node->children.items[i]))
      return false;
    if (is_product(node) && is_product(node->children.items[i]) &&
        statement->references.count == first + 1 && statement->scalars.count == scalars)
      statement->references.items[first]->is_scaled = true;
  }
  return true;
}

static bool add_node(fp_builder *b, const fp_syntax *node)
{
  if (fp_is_store(node))
    return add_update(b, node);
  if (node->kind == CXCursor_ConditionalOperator || node->binary == CXBinaryOperator_LAnd ||
      node->binary == CXBinaryOperator_LOr)
    return add_choice(b, node);
  /* A literal too large for the syntax tree is still no access. */
  switch (node->cursor.kind == CXCursor_IntegerLiteral ? CXCursor_IntegerLiteral : node->kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_ImaginaryLiteral:
    return true;
  case CXCursor_CallExpr:
    return fp_is_pure_call(b->file, node, &b->statement->flops) ? add_operands(b, node)
                                                                : fp_add_accessor(b, node);
  case CXCursor_BinaryOperator:
  case CXCursor_CStyleCastExpr:
    return add_operands(b, node);
  case CXCursor_UnaryOperator:
    if (node->unary == CXUnaryOperator_AddrOf)
      return fp_refuse_address(b, node);
    return node->unary == CXUnaryOperator_Deref ? add_access(b, node, FP_READ)
                                                : add_operands(b, node);
  default:
    return add_access(b, node, FP_READ);
  }
}

static unsigned latency_of(const fp_syntax *node)
{
  if ((node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_DivAssign) &&
      !fp_is_power_of_two(node->children.items[1]))
    return FP_DIVISION_LATENCY;
  if (fp_is_flop(node) || node->kind == CXCursor_CallExpr)
    return FP_FLOP_LATENCY;
  return node->binary && node->binary != CXBinaryOperator_Assign ? FP_INTEGER_LATENCY : 0;
}

static bool is_slow_flop(const fp_syntax *node)
{
  static const char *const functions[] = {"sqrt", "cbrt", "exp",  "log",  "pow", "sin",  "cos",
                                          "tan",  "asin", "acos", "atan", "erf", "hypot"};
  for (size_t i = 0; node->kind == CXCursor_CallExpr && node->symbol && i < FP_LENGTH(functions);
       i++)
    if (!node->symbol->definition &&
        strncmp(node->symbol->name, functions[i], strlen(functions[i])) == 0)
      return true;
  return fp_is_flop(node) && latency_of(node) == FP_DIVISION_LATENCY;
}

static void add_latency(const fp_reference_list *list, size_t first, const fp_syntax *node)
{
  for (size_t r = first; r < list->count; r++)
    if (list->items[r]->kind == FP_READ)
      list->items[r]->latency += latency_of(node);
}

bool fp_add_effects(fp_builder *b, const fp_syntax *node)
{
  fp_statement *statement = b->statement;
  size_t first = statement->references.count;
  size_t first_scalar = statement->scalars.count;
  statement->flops += fp_is_flop(node);
  if (!add_node(b, node))
    return false;
  /* One that reads nothing, such as 1.0 / n, is done once. */
  if (statement->references.count > first || statement->scalars.count > first_scalar)
    statement->divisions += is_slow_flop(node);
  add_latency(&statement->references, first, node);
  add_latency(&statement->scalars, first_scalar, node);
  return true;
}
