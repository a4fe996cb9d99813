/* Calls that touch no memory: the maths library, and functions of their arguments alone. */
#include "c/source/reasons.h"

#include <string.h>

/* The maths library, by the values that a call may give errno. */
static const char *const never_failing[] = {"cbrt",  "ceil", "copysign",  "fabs",  "floor", "fma",
                                            "fmax",  "fmin", "nearbyint", "rint",  "round", "trunc",
                                            "cimag", "conj", "creal",     "isnan", "isinf"};
static const char *const only_builtins[] = {"isinf_sign", "isfinite", "signbit", "inf", "huge_val"};

const char *fp_library_name(const fp_symbol *function)
{
  const char *prefix = "__builtin_";
  bool is_builtin = strncmp(function->name, prefix, strlen(prefix)) == 0;
  return function->name + (is_builtin ? strlen(prefix) : 0);
}

static bool is_among(const fp_symbol *function, const char *const *names, size_t count)
{
  return fp_is_maths_name(fp_library_name(function), names, count);
}

static unsigned errors_of(const fp_symbol *function)
{
  return fp_maths_errors(fp_library_name(function));
}

static bool is_maths(const fp_symbol *function)
{
  return errors_of(function) || is_among(function, never_failing, FP_LENGTH(never_failing)) ||
         (fp_library_name(function) != function->name &&
          is_among(function, only_builtins, FP_LENGTH(only_builtins)));
}

bool fp_rounds_correctly(const fp_symbol *function)
{
  static const char *const exact[] = {"sqrt",   "fmod",  "remainder", "ilogb",   "logb",
                                      "llrint", "lrint", "lround",    "llround", "ldexp",
                                      "scalbn", "fdim",  "nextafter"};
  return errors_of(function) ? is_among(function, exact, FP_LENGTH(exact))
                             : !is_among(function, (const char *[]){"cbrt"}, 1);
}

unsigned fp_possible_errors(const fp_syntax *node)
{
  unsigned errors = 0;
  const fp_symbol *callee = node->kind == CXCursor_CallExpr ? node->symbol : NULL;
  if (callee && (callee->purity == FP_PURE || callee->definition))
    errors = callee->definition ? fp_possible_errors(callee->definition) : errors_of(callee);
  for (size_t i = 0; i < node->children.count; i++)
    errors |= fp_possible_errors(node->children.items[i]);
  return errors;
}

static bool is_integer_abs(const fp_symbol *function)
{
  const char *name = fp_library_name(function);
  return strcmp(name, "abs") == 0 || strcmp(name, "labs") == 0 || strcmp(name, "llabs") == 0;
}

/* Builtins on integers, with any suffix for their width. */
static bool is_bit_operation(const fp_symbol *function)
{
  static const char *const stems[] = {"clz",      "ctz",    "clrsb", "ffs",
                                      "popcount", "parity", "bswap", "expect"};
  const char *name = fp_library_name(function);
  for (size_t i = 0; name != function->name && i < FP_LENGTH(stems); i++)
    if (strncmp(name, stems[i], strlen(stems[i])) == 0)
      return true;
  return false;
}

bool fp_has_library_name(const fp_symbol *function)
{
  return is_maths(function) || is_integer_abs(function) || is_bit_operation(function);
}

static bool is_pure_in_library(const fp_file *file, const fp_symbol *function)
{
  return fp_has_library_name(function) && !fp_is_replaceable_function(file, function) &&
         fp_is_from_library(file, function);
}

bool fp_is_flop(const fp_syntax *node)
{
  switch (node->binary) {
  case CXBinaryOperator_Add:
  case CXBinaryOperator_Sub:
  case CXBinaryOperator_Mul:
  case CXBinaryOperator_Div:
  case CXBinaryOperator_AddAssign:
  case CXBinaryOperator_SubAssign:
  case CXBinaryOperator_MulAssign:
  case CXBinaryOperator_DivAssign:
    return node->type.kind == FP_TYPE_FLOATING ||
           node->children.items[1]->type.kind == FP_TYPE_FLOATING;
  default:
    return fp_is_increment(node) && node->type.kind == FP_TYPE_FLOATING;
  }
}

static bool is_pure_node(fp_file *file, const fp_syntax *node, unsigned *flops)
{
  switch (node->kind) {
  case CXCursor_CallExpr:
    return fp_is_pure_call(file, node, flops);
  case CXCursor_DeclRefExpr:
  case CXCursor_VarDecl:
    return (node->type.kind == FP_TYPE_INTEGER || node->type.kind == FP_TYPE_FLOATING) &&
           (!node->symbol->is_static || (fp_is_fixed(node->symbol) && !node->symbol->may_escape));
  case CXCursor_UnaryOperator:
    return node->unary != CXUnaryOperator_Deref;
  case CXCursor_IntegerLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
  case CXCursor_ConditionalOperator:
  case CXCursor_CStyleCastExpr:
  case CXCursor_CompoundStmt:
  case CXCursor_DeclStmt:
  case CXCursor_IfStmt:
  case CXCursor_NullStmt:
  case CXCursor_ReturnStmt:
    return true;
  default:
    return false;
  }
}

static bool is_pure(fp_file *file, const fp_syntax *node, unsigned *flops)
{
  if (file->nesting >= FP_MAX_NESTING)
    return false;
  file->nesting++;
  *flops += fp_is_flop(node);
  bool pure = !node->type.is_volatile && is_pure_node(file, node, flops);
  for (size_t i = 0; pure && i < node->children.count; i++)
    pure = is_pure(file, node->children.items[i], flops);
  file->nesting--;
  return pure;
}

/* Return its nodes with all calls written out, or a number past the limit. */
static size_t expanded_size(fp_file *file, const fp_syntax *node)
{
  if (file->nesting >= FP_MAX_NESTING)
    return 1;
  file->nesting++;
  size_t size = 1;
  if (node->kind == CXCursor_CallExpr && node->symbol) {
    fp_is_pure_call(file, node, &(unsigned){0});
    size += node->symbol->expanded_size;
  }
  for (size_t i = 0; i < node->children.count && size <= FP_MAX_EXPANDED_SIZE; i++)
    size += expanded_size(file, node->children.items[i]);
  file->nesting--;
  return size;
}

bool fp_is_pure_call(fp_file *file, const fp_syntax *call, unsigned *flops)
{
  fp_symbol *function = call->symbol;
  if (!function)
    return false;
  if (function->purity == FP_PURITY_UNKNOWN) {
    /* Set first, so that recursion counts as impure. */
    function->purity = FP_IMPURE;
    const fp_syntax *body = fp_called_body(file, function);
    function->flops = !body && is_maths(function) && call->children.count;
    if (body ? !function->hides_effects && is_pure(file, body, &function->flops)
             : is_pure_in_library(file, function))
      function->purity = FP_PURE;
    function->expanded_size = body ? expanded_size(file, body) : 0;
    if (function->expanded_size > FP_MAX_EXPANDED_SIZE)
      function->purity = FP_IMPURE;
  }
  *flops += function->flops;
  return function->purity == FP_PURE;
}

/* Return the expression that a statement consists of returning, or NULL. */
static const fp_syntax *returned(const fp_syntax *node)
{
  while (node->kind == CXCursor_CompoundStmt && node->children.count == 1)
    node = node->children.items[0];
  return node->kind == CXCursor_ReturnStmt && node->children.count ? node->children.items[0] : NULL;
}

/* Read "return x;" or "if (c) return x; else return y;", with or without the else. */
static const fp_index *read_body(fp_builder *b, const fp_syntax *body)
{
  if (returned(body))
    return fp_read_value(b, returned(body));
  const fp_syntax *choice = body->children.count ? body->children.items[0] : NULL;
  if (!choice || choice->kind != CXCursor_IfStmt ||
      choice->children.count + body->children.count != 4)
    return NULL;
  fp_syntax *const *parts = choice->children.items;
  const fp_syntax *yes = returned(parts[1]);
  const fp_syntax *no = returned(body->children.count == 2 ? body->children.items[1] : parts[2]);
  return yes && no ? fp_read_choice(b, parts[0], yes, no) : NULL;
}

static const fp_index *read_abs(fp_builder *b, const fp_syntax *call)
{
  isl_pw_aff *value = fp_read_affine(b, call->children.items[0]);
  isl_pw_aff *negated = isl_pw_aff_neg(isl_pw_aff_copy(value));
  return fp_index_from(b, value ? isl_pw_aff_max(value, negated) : NULL);
}

/* An argument that the body ignores must have no effects either. */
static bool has_affine_arguments(fp_builder *b, const fp_syntax *call)
{
  for (size_t i = 0; i < call->children.count; i++)
    if (!fp_read_index(b, call->children.items[i]))
      return false;
  return (int)call->children.count ==
         clang_Cursor_getNumArguments(fp_symbol_declaration(call->symbol));
}

/* "columns(m)", for "m->cols". */
static const fp_index *read_getter(fp_builder *b, const fp_syntax *call)
{
  const fp_syntax *body = fp_accessor_body(b, call);
  for (size_t i = 0; body && i < call->children.count; i++) {
    const fp_syntax *given = call->children.items[i];
    if (!fp_is_plain_argument(b, given) && !fp_read_index(b, given))
      return NULL;
  }
  fp_frame frame = {call, b->frame};
  b->frame = &frame;
  const fp_index *value = body ? fp_read_value(b, body) : NULL;
  b->frame = frame.caller;
  return value;
}

const fp_index *fp_read_call(fp_builder *b, const fp_syntax *call)
{
  unsigned flops = 0;
  const fp_index *value = NULL;
  if (!fp_is_pure_call(b->file, call, &flops)) {
    value = read_getter(b, call);
  } else if (has_affine_arguments(b, call)) {
    fp_frame frame = {call, b->frame};
    if (call->symbol->definition) {
      b->frame = &frame;
      value = read_body(b, call->symbol->definition);
      b->frame = frame.caller;
    } else if (is_integer_abs(call->symbol)) {
      value = read_abs(b, call);
    }
  }
  if (!value)
    fp_refuse_call_result(b, call);
  return value;
}
