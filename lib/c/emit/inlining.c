/* Keeping the bits where a function grows too large to inline.
 *
 * Once a compiler has inlined or specialised a function, its arguments may be constants, and those
 * round otherwise than variables (see folding.c). New loops may stop that from happening, which
 * touches all of the function, and not only its nest. A static function with one call is safe: it
 * gets its caller's constants at any size. */
#include "c/emit/products.h"

#include <string.h>

enum { MOST_COPIES = 4, MOST_WRITES = 4 };
/* Up to this, a loop may be unrolled whole, and a stride loaded as vectors. */
enum { SMALL_SIZE = 64 };

/* An expression is of the latest kind among its operands. */
typedef enum { LITERAL, PASSED, VARYING } origin;

static origin origin_of(const fp_syntax *body, const fp_syntax *node, unsigned copies);

static origin later(origin a, origin b)
{
  return a > b ? a : b;
}

/* Return what the write with that number assigns to the variable, or NULL if it is no plain one. */
static const fp_syntax *assigned_value(const fp_syntax *node, const fp_symbol *variable,
                                       size_t write)
{
  for (size_t i = 0; i < node->children.count; i++) {
    const fp_syntax *child = node->children.items[i];
    const fp_syntax *value = child->first <= write && write <= child->last
                                 ? assigned_value(child, variable, write)
                                 : NULL;
    if (value)
      return value;
  }
  bool assigns = node->binary == CXBinaryOperator_Assign &&
                 fp_named_variable(node->children.items[0]) == variable;
  return assigns ? node->children.items[1] : NULL;
}

static origin of_variable(const fp_syntax *body, const fp_symbol *variable, unsigned copies)
{
  if (variable->is_static || !copies || variable->writes.count > MOST_WRITES)
    return fp_is_constant(variable) ? LITERAL : VARYING;
  origin all = variable->function ? PASSED : LITERAL;
  if (variable->definition)
    all = later(all, origin_of(body, variable->definition, copies - 1));
  for (size_t i = 0; i < variable->writes.count && all != VARYING; i++) {
    const fp_syntax *value = assigned_value(body, variable, variable->writes.items[i]);
    all = value ? later(all, origin_of(body, value, copies - 1)) : VARYING;
  }
  return all;
}

static origin origin_of(const fp_syntax *body, const fp_syntax *node, unsigned copies)
{
  if (node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref)
    return VARYING;
  if (node->kind == CXCursor_DeclRefExpr && fp_named_variable(node))
    return of_variable(body, fp_named_variable(node), copies);
  origin all = LITERAL;
  for (size_t i = 0; i < node->children.count && all != VARYING; i++)
    all = later(all, origin_of(body, node->children.items[i], copies));
  return all;
}

static bool is_passed(const fp_syntax *body, const fp_syntax *node)
{
  return origin_of(body, node, MOST_COPIES) == PASSED;
}

static bool is_inexact_call(const fp_syntax *node)
{
  return node->kind == CXCursor_CallExpr && node->symbol && !node->symbol->definition &&
         node->type.kind == FP_TYPE_FLOATING && !fp_rounds_correctly(node->symbol);
}

/* Compilers rewrite pow at one constant operand, and other functions at all. A helper may do
 * either.
 */
static bool may_fold_call(const fp_syntax *body, const fp_syntax *call)
{
  const fp_syntax *helper = call->symbol->definition;
  if (helper ? !fp_any_node(helper, is_inexact_call) : !is_inexact_call(call))
    return false;
  for (size_t i = 0; i < call->children.count; i++)
    if ((helper || strstr(call->symbol->name, "pow")) && is_passed(body, call->children.items[i]))
      return true;
  return is_passed(body, call);
}

static bool may_fold_product(const fp_syntax *body, const fp_syntax *node)
{
  while (node->unary == CXUnaryOperator_Minus)
    node = node->children.items[0];
  return node->binary == CXBinaryOperator_Mul && node->type.kind == FP_TYPE_FLOATING &&
         !fp_is_exact_factor(node->children.items[0]) &&
         !fp_is_exact_factor(node->children.items[1]) && is_passed(body, node);
}

static void check_operations(fp_printer *p, const fp_syntax *body, const fp_syntax *node)
{
  if (node->kind == CXCursor_CallExpr && node->symbol && may_fold_call(body, node))
    fp_give_up(p, FP_TEXT(p,
                          "how '%s' rounds depends on whether the compiler learns its argument "
                          "from a caller",
                          node->symbol->name));
  for (size_t i = 0; i < node->children.count && !p->obstacle; i++) {
    const fp_syntax *child = node->children.items[i];
    if (fp_is_sum(node) && fp_may_contract(p) && may_fold_product(body, child))
      fp_give_up(p, "how a product and a sum are rounded depends on whether the compiler learns "
                    "the factors from a caller; give -ffp-contract=off both here and to the "
                    "compiler");
    check_operations(p, body, child);
  }
}

static bool is_volatile(const fp_syntax *node)
{
  return node->type.is_volatile;
}

/* Whether the argument at "place" may be a constant that matters. A size does only if it is small.
 */
static bool may_pass_constant(const fp_printer *p, const fp_syntax *argument, unsigned place)
{
  const fp_region_origin *nest = p->nest->origin;
  for (size_t i = 0; i < nest->parameters.count; i++)
    if (nest->parameters.items[i]->function && nest->parameters.items[i]->place == place)
      return fp_constant_value(argument) <= SMALL_SIZE;
  return (argument->type.kind == FP_TYPE_INTEGER || argument->type.kind == FP_TYPE_FLOATING) &&
         !fp_any_node(argument, is_volatile);
}

static bool may_get_constants(const fp_printer *p, const fp_symbol *function)
{
  bool is_own =
      clang_getCursorLinkage(function->cursor) == CXLinkage_Internal && !function->is_address_taken;
  for (size_t c = 0; function->calls.count > is_own && c < function->calls.count; c++) {
    const fp_syntax_list arguments = function->calls.items[c]->children;
    for (unsigned a = 0; a < arguments.count; a++)
      if (may_pass_constant(p, arguments.items[a], a))
        return true;
  }
  return false;
}

void fp_check_inlining(fp_printer *p)
{
  const fp_symbol *function = p->nest->origin->function;
  if (!function->definition || !may_get_constants(p, function))
    return;
  check_operations(p, function->definition, function->definition);
  /* Any constant may change which products GCC fuses, and which sums Clang vectorises in order. */
  if (fp_any_node(function->definition, fp_is_multiplication))
    p->changes_contraction = p->sums_products = true;
}
