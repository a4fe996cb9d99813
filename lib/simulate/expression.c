#include "simulate/expression.h"

#include "support/number.h"

#include <isl/id.h>
#include <isl/val.h>
#include <stdlib.h>

/* Leaves room for the sums that bounds and subscripts make of such numbers. */
static const int64_t max_constant = INT64_C(1) << 56;

static bool compile_constant(isl_ast_expr *keep, fp_compiled_expression *term)
{
  term->kind = FP_EXPRESSION_CONSTANT;
  return fp_take_integer(isl_ast_expr_get_val(keep), max_constant, &term->value);
}

static bool compile_variable(isl_ast_expr *keep, fp_compiled_expression *term)
{
  isl_id *id = isl_ast_expr_get_id(keep);
  const char *name = isl_id_get_name(id);
  long depth = name ? strtol(name + 1, NULL, 10) : -1;
  bool known = depth >= 0 && depth < FP_MAX_DEPTH;
  if (known) {
    term->kind = FP_EXPRESSION_VARIABLE;
    term->value = name[0] == 'i' ? FP_FIRST_ITERATOR + depth : depth;
    term->uses = (fp_variable_set)1 << term->value;
  }
  isl_id_free(id);
  return known;
}

/* min and max take any number of arguments: nest them in pairs, from argument "first" on. */
static bool compile_operation(isl_ast_expr *keep, int first, fp_compiled_expression *term,
                              fp_arena *arena)
{
  term->kind = FP_EXPRESSION_OPERATION;
  term->operation = isl_ast_expr_get_op_type(keep);
  int count = isl_ast_expr_get_op_n_arg(keep) - first;
  if (count > 2 &&
      (term->operation == isl_ast_expr_op_min || term->operation == isl_ast_expr_op_max)) {
    fp_compiled_expression *rest = FP_NEW(arena, fp_compiled_expression);
    if (!rest || !compile_operation(keep, first + 1, rest, arena))
      return false;
    term->operands[1] = rest;
    term->uses = rest->uses;
    count = 1;
  }
  if (count < 1 || count > 3 || term->operation >= isl_ast_expr_op_call)
    return false;
  for (int i = 0; i < count; i++) {
    term->operands[i] = fp_expression_compile(isl_ast_expr_get_op_arg(keep, first + i), arena);
    if (!term->operands[i])
      return false;
    term->uses |= term->operands[i]->uses;
  }
  return true;
}

const fp_compiled_expression *fp_expression_compile(isl_ast_expr *take, fp_arena *arena)
{
  fp_compiled_expression *term = take ? FP_NEW(arena, fp_compiled_expression) : NULL;
  enum isl_ast_expr_type type = term ? isl_ast_expr_get_type(take) : isl_ast_expr_error;
  bool done = (type == isl_ast_expr_int && compile_constant(take, term)) ||
              (type == isl_ast_expr_id && compile_variable(take, term)) ||
              (type == isl_ast_expr_op && compile_operation(take, 0, term, arena));
  isl_ast_expr_free(take);
  return done ? term : NULL;
}

/* Divisors are positive constants. Sums wrap, as an unused arm of a choice may be out of range. */
static int64_t apply(enum isl_ast_expr_op_type operation, int64_t a, int64_t b)
{
  switch (operation) {
  case isl_ast_expr_op_add:
    return (int64_t)((uint64_t)a + (uint64_t)b);
  case isl_ast_expr_op_sub:
    return (int64_t)((uint64_t)a - (uint64_t)b);
  case isl_ast_expr_op_mul:
    return (int64_t)((uint64_t)a * (uint64_t)b);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
  case isl_ast_expr_op_fdiv_q:
    return b > 0 ? a / b - (a % b < 0) : 0;
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return b > 0 ? a % b : 0;
  case isl_ast_expr_op_min:
    return a < b ? a : b;
  case isl_ast_expr_op_max:
    return a > b ? a : b;
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return a && b;
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return a || b;
  case isl_ast_expr_op_eq:
    return a == b;
  case isl_ast_expr_op_le:
    return a <= b;
  case isl_ast_expr_op_lt:
    return a < b;
  case isl_ast_expr_op_ge:
    return a >= b;
  default:
    return a > b;
  }
}

int64_t fp_expression_value(const fp_compiled_expression *term, const int64_t *variables)
{
  if (term->kind != FP_EXPRESSION_OPERATION)
    return term->kind == FP_EXPRESSION_CONSTANT ? term->value : variables[term->value];
  int64_t first = fp_expression_value(term->operands[0], variables);
  if (term->operation == isl_ast_expr_op_minus)
    return apply(isl_ast_expr_op_sub, 0, first);
  if (term->operands[2])
    return fp_expression_value(term->operands[first ? 1 : 2], variables);
  return apply(term->operation, first, fp_expression_value(term->operands[1], variables));
}

bool fp_expression_is_affine(const fp_compiled_expression *term, fp_variable_set moving)
{
  if (term->kind != FP_EXPRESSION_OPERATION || !(term->uses & moving))
    return true;
  const fp_compiled_expression *const *operands = term->operands;
  switch (term->operation) {
  case isl_ast_expr_op_minus:
    return fp_expression_is_affine(operands[0], moving);
  case isl_ast_expr_op_div: /* exact */
  case isl_ast_expr_op_mul: /* by a constant */
  case isl_ast_expr_op_add:
  case isl_ast_expr_op_sub:
    return fp_expression_is_affine(operands[0], moving) &&
           fp_expression_is_affine(operands[1], moving);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return !(operands[0]->uses & moving) && fp_expression_is_affine(operands[1], moving) &&
           fp_expression_is_affine(operands[2], moving);
  default:
    return false;
  }
}
