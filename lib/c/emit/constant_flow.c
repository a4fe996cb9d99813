/* Describing a file's functions for optimize/constants/flow.h. */
#include "c/emit/products.h"

#include <math.h>
#include <string.h>

typedef struct {
  fp_file *file;
  fp_constant_flow *flow;
  fp_symbol_list functions; /* those met so far */
  bool may_contract;
} reader;

static fp_flow_value value_of(reader *r, const fp_syntax *node);
static fp_flow_place place_of(reader *r, const fp_syntax *node);

static fp_flow_value fixed_address(const reader *r)
{
  return fp_flow_literal(r->flow, NAN);
}

static bool is_aggregate(fp_type type)
{
  return type.kind == FP_TYPE_ARRAY || type.kind == FP_TYPE_OTHER;
}

/* That of an array is its elements'. */
static fp_flow_type type_of(CXCursor cursor, fp_type type)
{
  for (CXType part = clang_getCursorType(cursor); type.kind == FP_TYPE_ARRAY;
       type = fp_type_of(part))
    part = clang_getElementType(clang_getCanonicalType(part));
  if (type.kind == FP_TYPE_OTHER)
    return FP_FLOW_STRUCTURE;
  return type.kind == FP_TYPE_FLOATING ? FP_FLOW_FLOATING : FP_FLOW_INTEGER;
}

/* Return NULL if the file has no body for it. */
static fp_flow_function *function_of(reader *r, fp_symbol *symbol)
{
  if (symbol->flow.function || !fp_function_body(r->file, symbol))
    return symbol->flow.function;
  int parameters = clang_Cursor_getNumArguments(clang_getCursorDefinition(symbol->cursor));
  FP_PUSH(&r->file->arena, r->functions, symbol);
  fp_flow_linkage linkage = clang_getCursorLinkage(symbol->cursor) == CXLinkage_Internal
                                ? FP_FLOW_PRIVATE
                                : FP_FLOW_PUBLIC;
  return symbol->flow.function = fp_flow_add_function(
             r->flow, parameters,
             fp_is_never_inlined(r->file, symbol) ? FP_FLOW_NEVER_INLINED : linkage);
}

/* Variables and memory. */

static bool is_register(const fp_symbol *variable)
{
  return !variable->is_static && !variable->is_address_taken &&
         (variable->function ? variable->type.kind != FP_TYPE_OTHER
                             : !is_aggregate(variable->type));
}

static fp_flow_variable *add_variable(reader *r, const fp_symbol *symbol)
{
  fp_flow_storage storage = symbol->is_static ? FP_FLOW_STATIC : FP_FLOW_LOCAL;
  fp_flow_variable *variable =
      fp_flow_add_variable(r->flow, is_register(symbol) ? FP_FLOW_REGISTER : storage);
  if (!symbol->is_static || !fp_is_fixed(symbol) ||
      clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(fp_symbol_declaration(symbol))))
    return variable;
  fp_flow_value value =
      fp_flow_literal(r->flow, symbol->definition ? fp_constant_value(symbol->definition) : NAN);
  fp_flow_initialise(variable, type_of(symbol->cursor, symbol->type), value);
  return variable;
}

static fp_flow_place place_of_variable(reader *r, fp_symbol *variable)
{
  if (!variable->flow.variable)
    variable->flow.variable = add_variable(r, variable);
  return (fp_flow_place){
      variable->flow.variable, fixed_address(r),
      fp_is_pointer(variable) ? FP_FLOW_INTEGER : type_of(variable->cursor, variable->type), true};
}

/* An argument that is declared as an array is a pointer. */
static bool is_array(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_ARRAY &&
         !(fp_named_variable(node) && fp_named_variable(node)->function);
}

static bool is_selection(const fp_syntax *node)
{
  return node->children.count &&
         (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr ||
          node->unary == CXUnaryOperator_Deref);
}

/* A structure that is no variable, such as a compound literal, gets one. */
static fp_flow_place temporary_for(reader *r, const fp_syntax *node)
{
  fp_flow_place place = {fp_flow_add_variable(r->flow, FP_FLOW_LOCAL), fixed_address(r),
                         type_of(node->cursor, node->type), true};
  fp_flow_store(r->flow, place, value_of(r, node));
  return place;
}

static fp_flow_place place_of(reader *r, const fp_syntax *node)
{
  if (fp_named_variable(node))
    return place_of_variable(r, fp_named_variable(node));
  if (!is_selection(node))
    return temporary_for(r, node);
  fp_syntax *const *parts = node->children.items;
  bool is_swapped = node->children.count == 2 && fp_is_address(parts[1]);
  const fp_syntax *base = parts[is_swapped];
  fp_flow_place place = fp_is_address(base) && !is_array(base)
                            ? (fp_flow_place){.address = value_of(r, base)}
                            : place_of(r, base);
  if (node->children.count == 2)
    place.address = fp_flow_operation(r->flow, place.address, value_of(r, parts[!is_swapped]));
  fp_flow_type type = type_of(node->cursor, node->type);
  bool is_member = node->kind == CXCursor_MemberRefExpr || place.type & FP_FLOW_STRUCTURE;
  place.type = is_member ? fp_flow_field(type) : type;
  place.is_whole = false;
  return place;
}

static bool is_in_register(const fp_syntax *node)
{
  return fp_named_variable(node) && is_register(fp_named_variable(node));
}

/* A pointer in memory counts as fixed wherever its place is. */
static fp_flow_value load(reader *r, const fp_syntax *node, fp_flow_place place)
{
  if (fp_is_address(node) && !is_in_register(node))
    return place.address;
  return node->type.is_volatile ? 0 : fp_flow_load(r->flow, place);
}

static void declare(reader *r, fp_symbol *variable, fp_flow_value value)
{
  fp_flow_place place = place_of_variable(r, variable);
  fp_flow_declare(r->flow, place.variable);
  if (variable->type.kind != FP_TYPE_POINTER || is_register(variable))
    fp_flow_store(r->flow, place, value);
}

static bool takes_address(const fp_syntax *node)
{
  return node->unary == CXUnaryOperator_AddrOf ||
         (is_array(node) && (fp_named_variable(node) || is_selection(node) ||
                             node->kind == CXCursor_CompoundLiteralExpr));
}

static fp_flow_value of_children(reader *r, const fp_syntax *node, size_t first)
{
  fp_flow_value any = 0;
  for (size_t i = first; i < node->children.count; i++)
    any = fp_flow_either(r->flow, any, value_of(r, node->children.items[i]));
  return any;
}

static fp_flow_value address_of(reader *r, const fp_syntax *node, bool is_lent)
{
  const fp_syntax *object = node->unary == CXUnaryOperator_AddrOf ? node->children.items[0] : node;
  fp_flow_place place =
      place_of(r, object->kind == CXCursor_CompoundLiteralExpr && object->children.count
                      ? object->children.items[object->children.count - 1]
                      : object);
  fp_flow_expose(r->flow, place, is_lent);
  return place.address;
}

/* Arithmetic. */

typedef struct {
  fp_flow_value value, factors[2];
  const fp_syntax *product; /* NULL unless it is one, perhaps negated */
} term;

static bool is_floating_product(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_FLOATING &&
         (node->binary == CXBinaryOperator_Mul || node->binary == CXBinaryOperator_MulAssign);
}

static fp_flow_value multiply(reader *r, const fp_syntax *node, fp_flow_value a, fp_flow_value b)
{
  if (!r->may_contract || !is_floating_product(node))
    return fp_flow_operation(r->flow, a, b);
  fp_flow_use_parameters(r->flow, node);
  return fp_flow_product(r->flow, a, b);
}

static term term_of(reader *r, const fp_syntax *node)
{
  while (node->unary == CXUnaryOperator_Minus)
    node = node->children.items[0];
  if (!is_floating_product(node) || fp_is_assignment(node))
    return (term){.value = value_of(r, node)};
  fp_flow_value a = value_of(r, node->children.items[0]);
  fp_flow_value b = value_of(r, node->children.items[1]);
  return (term){multiply(r, node, a, b), {a, b}, node};
}

static void add_term(reader *r, const fp_syntax *sum, term own, bool has_rival)
{
  fp_flow_use_value(r->flow, FP_FLOW_ADDED, own.value, sum);
  if (!own.product)
    return;
  for (int i = 0; has_rival && i < 2; i++)
    fp_flow_use_value(r->flow, FP_FLOW_RIVAL, own.factors[i], sum);
  fp_syntax *const *factors = own.product->children.items;
  if (own.factors[0] && own.factors[1] &&
      (has_rival || (!fp_is_exact_factor(factors[0]) && !fp_is_exact_factor(factors[1]))))
    fp_flow_use_value(r->flow, FP_FLOW_FOLDED, own.value, sum);
}

static fp_flow_value of_arithmetic(reader *r, const fp_syntax *node, term left)
{
  term right = term_of(r, node->children.items[1]);
  if (r->may_contract && fp_is_sum(node) && node->type.kind == FP_TYPE_FLOATING) {
    add_term(r, node, left, right.product);
    add_term(r, node, right, left.product);
  }
  /* Fixed addresses need not be a known distance apart. */
  return fp_is_address(node->children.items[1]) && !fp_is_address(node)
             ? 0
             : multiply(r, node, left.value, right.value);
}

static fp_flow_value of_store(reader *r, const fp_syntax *node)
{
  const fp_syntax *target = node->children.items[0];
  fp_flow_place place = place_of(r, target);
  fp_flow_value value = node->binary == CXBinaryOperator_Assign
                            ? value_of(r, node->children.items[1])
                            : load(r, target, place);
  if (node->kind == CXCursor_CompoundAssignOperator)
    value = of_arithmetic(r, node, (term){.value = value});
  if (!fp_is_address(target) || is_in_register(target))
    fp_flow_store(r->flow, place, value);
  return value;
}

/* Compilers rewrite pow at one constant operand, and work out the other functions at all. */
static fp_flow_value of_library_call(reader *r, const fp_syntax *call)
{
  bool is_maths = call->children.count && fp_has_library_name(call->symbol);
  bool is_inexact =
      is_maths && call->type.kind == FP_TYPE_FLOATING && !fp_rounds_correctly(call->symbol);
  fp_flow_value all = is_maths ? fixed_address(r) : 0;
  for (size_t i = 0; i < call->children.count; i++) {
    fp_flow_value argument = value_of(r, call->children.items[i]);
    if (is_inexact && strstr(call->symbol->name, "pow"))
      fp_flow_use_value(r->flow, FP_FLOW_FOLDED, argument, call);
    all = fp_flow_operation(r->flow, all, argument);
  }
  if (is_inexact)
    fp_flow_use_value(r->flow, FP_FLOW_FOLDED, all, call);
  return all;
}

static fp_flow_value of_call(reader *r, const fp_syntax *call)
{
  fp_flow_function *callee = call->symbol ? function_of(r, call->symbol) : NULL;
  if (call->symbol && !callee)
    return of_library_call(r, call);
  for (unsigned i = 0; i < call->children.count; i++) {
    const fp_syntax *argument = call->children.items[i];
    fp_flow_value value = takes_address(fp_without_casts(argument))
                              ? address_of(r, fp_without_casts(argument), callee)
                              : value_of(r, argument);
    if (!fp_is_address(argument) && (callee || i))
      fp_flow_pass(r->flow, callee, i, value);
  }
  return fp_flow_call(r->flow, callee);
}

/* Statements. */

static void read_test(reader *r, const fp_syntax *test)
{
  bool is_conjunction = test->binary == CXBinaryOperator_LAnd;
  if (!is_conjunction && (test->binary < CXBinaryOperator_LT || test->binary > CXBinaryOperator_NE))
    value_of(r, test);
  else
    for (size_t i = 0; i < test->children.count; i++)
      if (is_conjunction)
        read_test(r, test->children.items[i]);
      else if (fp_is_address(test->children.items[i]))
        value_of(r, test->children.items[i]);
      else
        fp_flow_bound(r->flow, value_of(r, test->children.items[i]));
}

static void read_loop(reader *r, const fp_syntax *loop)
{
  size_t first = loop->kind == CXCursor_ForStmt && loop->children.count > 3;
  if (first)
    value_of(r, loop->children.items[0]);
  fp_flow_begin_loop(r->flow);
  for (size_t i = first; i < loop->children.count; i++)
    read_test(r, loop->children.items[i]);
  fp_flow_end_loop(r->flow);
}

/* An arm that ends in a jump is no way to what follows. */
static void merge_stores(reader *r, const fp_syntax *node, fp_flow_value condition)
{
  const fp_syntax *last =
      node->children.count ? node->children.items[node->children.count - 1] : NULL;
  if (last && last->kind >= CXCursor_GotoStmt && last->kind <= CXCursor_ReturnStmt)
    return;
  for (size_t i = 0; node->kind != CXCursor_IfStmt && i < node->children.count; i++)
    merge_stores(r, node->children.items[i], condition);
  if (fp_is_store(node) && is_in_register(node->children.items[0]))
    fp_flow_merge(r->flow, node->children.items[0]->symbol->flow.variable, condition);
}

static fp_flow_value of_other(reader *r, const fp_syntax *node)
{
  switch (node->kind) {
  case CXCursor_VarDecl: {
    fp_flow_value initial = of_children(r, node, 0);
    if (!node->symbol->is_static)
      declare(r, node->symbol, node->symbol->definition ? initial : 0);
    return 0;
  }
  case CXCursor_ReturnStmt:
    fp_flow_return(r->flow, of_children(r, node, 0));
    return 0;
  case CXCursor_DeclRefExpr:
    fp_flow_take_address(r->flow, function_of(r, node->symbol));
    return 0;
  case CXCursor_CallExpr: {
    fp_flow_value result = of_call(r, node);
    return fp_is_address(node) ? fixed_address(r) : result;
  }
  case CXCursor_IfStmt:
  case CXCursor_ConditionalOperator: {
    fp_flow_value condition = value_of(r, node->children.items[0]);
    fp_flow_value chosen = of_children(r, node, 1);
    for (size_t i = 1; i < node->children.count; i++)
      merge_stores(r, node->children.items[i], condition);
    return fp_flow_choice(r->flow, chosen, condition);
  }
  default:
    return of_children(r, node, 0);
  }
}

static fp_flow_value value_of(reader *r, const fp_syntax *node)
{
  if (node->is_constant || node->kind == CXCursor_FloatingLiteral)
    return fp_flow_literal(r->flow, node->is_constant ? fp_constant_value(node) : NAN);
  if (takes_address(node))
    return address_of(r, node, false);
  if (fp_named_variable(node) || is_selection(node))
    return load(r, node, place_of(r, node));
  if (fp_is_store(node))
    return of_store(r, node);
  if (node->kind == CXCursor_BinaryOperator && node->binary != CXBinaryOperator_Comma)
    return of_arithmetic(r, node, term_of(r, node->children.items[0]));
  if (!fp_is_loop(node))
    return of_other(r, node);
  read_loop(r, node);
  return 0;
}

static void read_function(reader *r, fp_symbol *function)
{
  CXCursor definition = clang_getCursorDefinition(function->cursor);
  fp_flow_begin_function(r->flow, function->flow.function);
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
    fp_symbol *argument = fp_symbol_of(r->file, clang_Cursor_getArgument(definition, i));
    if (argument)
      declare(r, argument,
              fp_is_pointer(argument)
                  ? fixed_address(r)
                  : fp_flow_parameter(r->flow, i, argument->type.kind != FP_TYPE_INTEGER));
  }
  value_of(r, function->definition);
}

fp_rounding_risks fp_risks_in(fp_file *file, const fp_symbol *function)
{
  if (!function->flow.function) {
    reader r = {file, fp_constant_flow_new(&file->arena), .may_contract = fp_may_contract(file)};
    for (size_t i = 0; r.flow && i < file->functions.count; i++)
      function_of(&r, file->functions.items[i]);
    for (size_t i = 0; i < r.functions.count; i++)
      read_function(&r, r.functions.items[i]);
    if (r.flow)
      fp_constant_flow_solve(r.flow);
  }
  return function->flow.function ? fp_rounding_risks_of(function->flow.function)
                                 : (fp_rounding_risks){0};
}

const char *fp_constant_obstacle(fp_file *file, const fp_symbol *function)
{
  const fp_syntax *operation = fp_risks_in(file, function).folded;
  if (!operation)
    return NULL;
  unsigned line = fp_position_of(file, operation).line;
  if (operation->kind == CXCursor_CallExpr)
    return fp_arena_printf(&file->arena,
                           "how '%s' rounds depends on whether the compiler learns its argument, "
                           "which new loops could change (line %u)",
                           operation->symbol->name, line);
  return fp_arena_printf(
      &file->arena,
      "how a product and a sum are rounded depends on whether the compiler learns the factors, "
      "which new loops could change (line %u); give -ffp-contract=off both here and to the "
      "compiler",
      line);
}
