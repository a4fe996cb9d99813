/* isl's integer expressions, in a form that is quick to evaluate. */
#ifndef FP_SIMULATE_EXPRESSION_H
#define FP_SIMULATE_EXPRESSION_H

#include "region/region.h"

#include <isl/ast.h>

/* The variables: the counters c0, c1... of isl's loops, then a statement's iterators i0, i1... */
enum { FP_FIRST_ITERATOR = FP_MAX_DEPTH, FP_VARIABLES = 2 * FP_MAX_DEPTH };

/* A set of variables, a bit each. */
typedef uint32_t fp_variable_set;

typedef struct fp_compiled_expression fp_compiled_expression;
struct fp_compiled_expression {
  enum { FP_EXPRESSION_CONSTANT, FP_EXPRESSION_VARIABLE, FP_EXPRESSION_OPERATION } kind;
  enum isl_ast_expr_op_type operation;
  int64_t value; /* the constant, or the variable's index */
  const fp_compiled_expression *operands[3];
  fp_variable_set uses;
};

/* Return NULL if "take" is NULL, or holds a number too large to compute with. */
const fp_compiled_expression *fp_expression_compile(__isl_take isl_ast_expr *take, fp_arena *arena);

int64_t fp_expression_value(const fp_compiled_expression *term, const int64_t *variables);

/* Is the term an affine function of the "moving" variables while the others stand still? */
bool fp_expression_is_affine(const fp_compiled_expression *term, fp_variable_set moving);

#endif
