/* Describing a file's statements and expressions for optimize/constants/flow.h. */
#include "c/emit/flow_library.h"
#include "c/emit/flow_symbols.h"
#include "c/emit/products.h"
#include "c/source/flow.h"
#include "support/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef fp_flow_reader reader;

static const fp_flow_value varying;

static fp_flow_value value_of(reader *r, const fp_syntax *node);

static fp_flow_type type_of(const fp_syntax *node)
{
  return fp_flow_type_of(node->cursor, node->type);
}

static fp_flow_value of_children(reader *r, const fp_syntax *node, size_t first)
{
  fp_flow_value any = varying;
  for (size_t i = first; i < node->children.count; i++) {
    fp_flow_value own = value_of(r, node->children.items[i]);
    any = clang_isStatement(node->kind) ? own : fp_flow_either(r->flow, any, own);
  }
  return any;
}

/* Variables and memory. */

typedef struct {
  fp_flow_register *scalar;
  fp_flow_place memory;
  bool is_aggregate;
} lvalue;

static bool is_selection(const fp_syntax *node)
{
  return node->children.count &&
         (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr ||
          node->unary == CXUnaryOperator_Deref);
}

static fp_flow_value load(reader *r, lvalue from)
{
  if (from.scalar)
    return fp_flow_read(r->flow, from.scalar);
  return from.is_aggregate ? from.memory.address : fp_flow_load(r->flow, from.memory);
}

static void store(reader *r, lvalue to, fp_flow_value value)
{
  if (to.scalar)
    fp_flow_write(r->flow, to.scalar, value);
  else if (to.is_aggregate)
    fp_flow_copy(r->flow, to.memory.address, value);
  else
    fp_flow_store(r->flow, to.memory, value);
}

static void initialise(reader *r, fp_flow_value address, uintptr_t field, const fp_syntax *part)
{
  bool is_list = part->kind == CXCursor_InitListExpr ||
                 part->kind == CXCursor_CompoundLiteralExpr || part->kind == CXCursor_UnexposedExpr;
  bool is_aggregate_list = part->kind == CXCursor_InitListExpr && fp_is_aggregate(part);
  const uintptr_t *fields = is_aggregate_list ? fp_listed_fields(r, part) : NULL;
  for (size_t i = 0; is_list && i < part->children.count; i++)
    initialise(r, address, fields ? fields[i] : field, part->children.items[i]);
  if (is_list)
    return;
  bool is_structure = part->type.kind == FP_TYPE_OTHER && fp_is_aggregate(part);
  fp_flow_value value = value_of(r, part);
  store(r, (lvalue){NULL, {address, type_of(part), field}, is_structure}, value);
  if (field == FP_FLOW_ANY_FIELD && !is_structure)
    fp_flow_store(r->flow, (fp_flow_place){address, type_of(part), FP_FLOW_NO_FIELD}, value);
}

static lvalue lvalue_of(reader *r, const fp_syntax *node)
{
  lvalue own = {NULL, {varying, type_of(node), (uintptr_t)node->field}, fp_is_aggregate(node)};
  fp_flow_value *address = &own.memory.address;
  if (node->symbol && node->symbol->kind == FP_VARIABLE) {
    fp_flow_symbol variable = fp_flow_variable_of(r, node->symbol);
    own.scalar = variable.scalar;
    *address = variable.address;
  } else if (!is_selection(node)) {
    *address = fp_flow_add_object(r->flow, FP_FLOW_LOCAL);
    initialise(r, *address, FP_FLOW_NO_FIELD, node);
  } else if (!fp_is_address(node->children.items[0]) &&
             type_of(node->children.items[0]) == type_of(node) &&
             type_of(node) != FP_FLOW_POINTER) {
    return lvalue_of(r, node->children.items[0]); /* a lane of a vector */
  } else {
    *address = value_of(r, node->children.items[0]);
    if (node->children.count == 2)
      *address =
          fp_flow_operation(r->flow, FP_FLOW_SUM, *address, value_of(r, node->children.items[1]));
  }
  return own;
}

/* Unlike a copy, this keeps the fields apart. */
static void alias_structure(reader *r, fp_symbol *variable, fp_flow_value original)
{
  if (variable->flow)
    variable->flow->address =
        fp_flow_operation(r->flow, FP_FLOW_SUM, variable->flow->address, original);
}

static void declare(reader *r, const fp_syntax *node)
{
  const fp_syntax *initial = node->symbol->definition;
  if (node->symbol->is_static)
    return;
  lvalue variable = lvalue_of(r, node);
  fp_flow_declare(r->flow, variable.scalar);
  if (node->hides_effects)
    fp_flow_call_unnamed(r, false);
  if (initial && variable.scalar)
    store(r, variable, value_of(r, initial));
  else if (initial && initial->type.kind == FP_TYPE_OTHER &&
           initial->kind != CXCursor_InitListExpr && variable.is_aggregate)
    alias_structure(r, node->symbol, value_of(r, initial));
  else if (initial)
    initialise(r, variable.memory.address, FP_FLOW_NO_FIELD, initial);
}

/* A pointer to a field does not show that it is one. */
static fp_flow_value address_of(reader *r, const fp_syntax *node)
{
  lvalue own = lvalue_of(r, node);
  fp_flow_place plain = {own.memory.address, own.memory.type, FP_FLOW_NO_FIELD};
  if (node->field && !own.is_aggregate && !own.scalar) {
    fp_flow_store(r->flow, plain, fp_flow_load(r->flow, own.memory));
    fp_flow_store(r->flow, own.memory, fp_flow_load(r->flow, plain));
  }
  return own.memory.address;
}

/* Options come in fields and behind pointers. Elements of arrays are taken to be data. */
static fp_flow_value of_lvalue(reader *r, const fp_syntax *node)
{
  lvalue own = lvalue_of(r, node);
  fp_flow_value value = load(r, own);
  if (value.object)
    return value;
  if (node->type.is_volatile)
    return fp_flow_unknown(r->flow);
  bool is_option = node->field || node->unary == CXUnaryOperator_Deref;
  return is_option ? fp_flow_given_by_caller(r->flow, value, own.memory.type) : value;
}

/* Arithmetic. */

typedef struct {
  fp_flow_value value, factors[2];
  const fp_syntax *product; /* NULL unless it is one, perhaps negated */
} term;

static bool is_product(const fp_syntax *node)
{
  return node->binary == CXBinaryOperator_Mul || node->binary == CXBinaryOperator_MulAssign;
}

static fp_flow_value operate(reader *r, const fp_syntax *node, fp_flow_value a, fp_flow_value b)
{
  fp_flow_operator operation = fp_is_sum(node) ? FP_FLOW_SUM : FP_FLOW_OTHER;
  if (is_product(node))
    operation = r->may_contract && type_of(node) == FP_FLOW_FLOATING ? FP_FLOW_FUSIBLE_PRODUCT
                                                                     : FP_FLOW_PRODUCT;
  if (operation == FP_FLOW_FUSIBLE_PRODUCT)
    fp_flow_multiply(r->flow, node);
  return fp_flow_operation(r->flow, operation, a, b);
}

static term term_of(reader *r, const fp_syntax *node)
{
  while (node->unary == CXUnaryOperator_Minus)
    node = node->children.items[0];
  if (node->binary != CXBinaryOperator_Mul || type_of(node) != FP_FLOW_FLOATING)
    return (term){.value = value_of(r, node)};
  fp_flow_value a = value_of(r, node->children.items[0]);
  fp_flow_value b = value_of(r, node->children.items[1]);
  return (term){operate(r, node, a, b), {a, b}, node};
}

static void add_term(reader *r, const fp_syntax *sum, term own, bool has_rival)
{
  unsigned exact_bits = sum->type.bytes == sizeof(double) ? DBL_MANT_DIG : 0;
  fp_flow_use_value(r->flow, FP_FLOW_ADDED, own.value, exact_bits, sum);
  if (!own.product)
    return;
  for (int i = 0; has_rival && i < 2; i++)
    fp_flow_use_value(r->flow, FP_FLOW_RIVAL, own.factors[i], 0, sum);
  fp_syntax *const *factors = own.product->children.items;
  if (own.factors[0].node && own.factors[1].node &&
      (has_rival || (!fp_is_exact_factor(factors[0]) && !fp_is_exact_factor(factors[1]))))
    fp_flow_use_value(r->flow, FP_FLOW_FOLDED, own.value, exact_bits, sum);
}

static fp_flow_value of_arithmetic(reader *r, const fp_syntax *node, term left)
{
  term right = term_of(r, node->children.items[1]);
  if (r->may_contract && fp_is_sum(node) && type_of(node) == FP_FLOW_FLOATING) {
    add_term(r, node, left, right.product);
    add_term(r, node, right, left.product);
  }
  fp_flow_value value = operate(r, node, left.value, right.value);
  if (!fp_is_address(node->children.items[1]) || fp_is_address(node) ||
      node->binary != CXBinaryOperator_Sub)
    return value;
  /* Known addresses need not be a known distance apart. */
  return fp_flow_given_by_caller(
      r->flow, fp_flow_operation(r->flow, FP_FLOW_OTHER, value, fp_flow_unknown(r->flow)),
      FP_FLOW_INTEGER);
}

static bool is_static_counter(const fp_syntax *store)
{
  const fp_symbol *variable = fp_named_variable(store->children.items[0]);
  return variable && variable->is_static && variable->type.kind == FP_TYPE_INTEGER &&
         (store->binary != CXBinaryOperator_Assign ||
          fp_names_variable(store->children.items[1], variable));
}

static fp_flow_value of_store(reader *r, const fp_syntax *node)
{
  lvalue target = lvalue_of(r, node->children.items[0]);
  fp_flow_value value = node->binary == CXBinaryOperator_Assign
                            ? value_of(r, node->children.items[1])
                            : load(r, target);
  if (node->kind == CXCursor_CompoundAssignOperator)
    value = of_arithmetic(r, node, (term){.value = value});
  else if (fp_is_increment(node))
    value = fp_flow_operation(r->flow, FP_FLOW_SUM, value, fp_flow_literal(r->flow, 1));
  store(r, target, value);
  if (is_static_counter(node))
    fp_flow_vary(r->flow, target.memory.address);
  return value;
}

/* Calls. */

static fp_flow_value of_call(reader *r, const fp_syntax *call)
{
  fp_flow_function *callee = call->symbol ? fp_flow_function_of(r, call->symbol) : NULL;
  if (call->symbol && !callee && FP_HAS_STRING(r->file->linked_names, call->symbol->name))
    fp_flow_call_unnamed(r, true);
  else if (call->symbol && !callee) {
    fp_flow_value *arguments =
        FP_NEW_ARRAY(&r->file->arena, fp_flow_value, call->children.count + 2);
    for (size_t i = 0; arguments && i < call->children.count; i++)
      arguments[i] = value_of(r, call->children.items[i]);
    return arguments ? fp_flow_library_call(r->flow, call, arguments) : varying;
  }
  /* A pointer to the callee comes first. */
  for (unsigned i = 0; i < call->children.count; i++)
    fp_flow_pass(r->flow, callee, call->symbol ? i : i - 1, value_of(r, call->children.items[i]));
  return fp_flow_call(r->flow, callee, type_of(call));
}

/* Statements. */

static void read_loop_part(reader *r, const fp_syntax *part, bool is_test)
{
  fp_syntax *const *operands = part->children.items;
  if (part->binary == CXBinaryOperator_LAnd) {
    read_loop_part(r, operands[0], is_test);
    read_loop_part(r, operands[1], is_test);
  } else if (fp_is_comparison(part) && !fp_is_address(operands[0])) {
    fp_flow_bound(r->flow, value_of(r, operands[0]));
    fp_flow_bound(r->flow, value_of(r, operands[1]));
  } else if (part->type.kind == FP_TYPE_INTEGER && is_test) {
    fp_flow_bound(r->flow, value_of(r, part));
    fp_flow_bound(r->flow, fp_flow_literal(r->flow, 0));
    fp_flow_step(r->flow, fp_is_increment(part) || !fp_is_store(part) ? 1 : INFINITY);
  } else {
    value_of(r, part);
  }
}

static void read_loop(reader *r, const fp_syntax *loop)
{
  bool is_whole = loop->kind == CXCursor_ForStmt && loop->children.count == 4;
  if (is_whole)
    value_of(r, loop->children.items[0]);
  fp_flow_begin_loop(r->flow);
  const fp_syntax *step = is_whole ? loop->children.items[2] : loop;
  if (step->kind == CXCursor_CompoundAssignOperator &&
      (!fp_is_sum(step) || step->children.items[1]->is_constant))
    fp_flow_step(r->flow, fp_is_sum(step) ? fp_constant_value(step->children.items[1]) : INFINITY);
  for (size_t i = is_whole; i < loop->children.count; i++)
    read_loop_part(r, loop->children.items[i], i == (is_whole || loop->kind == CXCursor_DoStmt));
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
  if (fp_is_store(node) && fp_named_variable(node->children.items[0]))
    fp_flow_merge(r->flow, lvalue_of(r, node->children.items[0]).scalar, condition);
}

static fp_flow_value of_branch(reader *r, const fp_syntax *node)
{
  fp_flow_value condition = value_of(r, node->children.items[0]);
  fp_flow_value chosen = of_children(r, node, 1);
  for (size_t i = 1; i < node->children.count; i++)
    merge_stores(r, node->children.items[i], condition);
  return fp_flow_choice(r->flow, chosen, condition);
}

static fp_flow_value of_other(reader *r, const fp_syntax *node)
{
  switch (node->kind) {
  case CXCursor_VarDecl:
    declare(r, node);
    return varying;
  case CXCursor_ReturnStmt:
    fp_flow_return(r->flow, of_children(r, node, 0));
    return varying;
  case CXCursor_DeclRefExpr:
    fp_flow_mention(r, node->symbol, node);
    return fp_flow_literal(r->flow, NAN);
  case CXCursor_StringLiteral: {
    fp_flow_value address = fp_flow_add_object(r->flow, FP_FLOW_LOCAL);
    fp_flow_initialise(r->flow, (fp_flow_place){address, FP_FLOW_INTEGER, 0},
                       fp_flow_literal(r->flow, NAN));
    return address;
  }
  case CXCursor_CallExpr:
    return of_call(r, node);
  case CXCursor_IfStmt:
  case CXCursor_SwitchStmt:
  case CXCursor_ConditionalOperator:
    return of_branch(r, node);
  default:
    /* Such as the size of a type of variable length. */
    if (!node->children.count && node->type.kind == FP_TYPE_INTEGER)
      return fp_flow_given_by_caller(r->flow, fp_flow_unknown(r->flow), FP_FLOW_INTEGER);
    return of_children(r, node, 0);
  }
}

static fp_flow_value value_of(reader *r, const fp_syntax *node)
{
  if (node->is_constant || node->kind == CXCursor_FloatingLiteral)
    return fp_flow_literal(r->flow, fp_constant_value(node));
  if (node->unary == CXUnaryOperator_AddrOf)
    return address_of(r, node->children.items[0]);
  if (fp_named_variable(node) || is_selection(node) || node->kind == CXCursor_CompoundLiteralExpr)
    return of_lvalue(r, node);
  if (fp_is_store(node))
    return of_store(r, node);
  if (node->kind == CXCursor_BinaryOperator && node->binary != CXBinaryOperator_Comma)
    return of_arithmetic(r, node, term_of(r, node->children.items[0]));
  if (!fp_is_loop(node))
    return of_other(r, node);
  read_loop(r, node);
  return varying;
}

static void read_function(reader *r, fp_symbol *function)
{
  CXCursor definition = clang_getCursorDefinition(function->cursor);
  fp_flow_begin_function(r->flow, function->flow->function);
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
    fp_symbol *each = fp_symbol_of(r->file, clang_Cursor_getArgument(definition, i));
    if (!each)
      return;
    fp_syntax name = {CXCursor_DeclRefExpr, .cursor = each->cursor, .type = each->type,
                      .symbol = each};
    lvalue variable = lvalue_of(r, &name);
    fp_flow_value given = fp_flow_parameter(r->flow, i, type_of(&name));
    if (variable.is_aggregate)
      alias_structure(r, each, given);
    else
      store(r, variable, given);
  }
  value_of(r, function->definition);
}

fp_rounding_risks fp_risks_in(fp_file *file, const fp_symbol *function)
{
  if (!function->flow) {
    reader r = {file, fp_constant_flow_new(&file->arena), .may_contract = fp_may_contract(file)};
    for (size_t i = 0; r.flow && i < file->functions.count; i++)
      fp_flow_function_of(&r, file->functions.items[i]);
    for (size_t i = 0; i < r.functions.count; i++)
      read_function(&r, r.functions.items[i]);
    if (r.flow)
      fp_constant_flow_solve(r.flow);
  }
  return function->flow && function->flow->function ? fp_rounding_risks_of(function->flow->function)
                                                    : (fp_rounding_risks){0};
}

const char *fp_constant_obstacle(fp_file *file, const fp_syntax *operation)
{
  if (!operation)
    return NULL;
  unsigned line = fp_position_of(file, operation).line;
  if (operation->symbol && strstr(operation->symbol->name, "constant_p"))
    return fp_arena_printf(&file->arena, "new loops could change what '%s' finds (line %u)",
                           operation->symbol->name, line);
  if (operation->symbol)
    return fp_arena_printf(&file->arena,
                           "how '%s' rounds depends on whether the compiler learns its argument, "
                           "which new loops could change (line %u)",
                           operation->symbol->name, line);
  return fp_arena_printf(&file->arena,
                         "how a product and a sum are rounded depends on whether the compiler "
                         "learns the factors, which new loops could change (line %u); give "
                         "-ffp-contract=off both here and to the compiler",
                         line);
}
