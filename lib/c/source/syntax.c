#include "c/source/syntax.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static bool is_unsigned_kind(enum CXTypeKind kind)
{
  return kind >= CXType_Bool && kind <= CXType_UInt128;
}

static fp_type_kind type_kind(enum CXTypeKind kind)
{
  if (kind >= CXType_Bool && kind <= CXType_Int128)
    return FP_TYPE_INTEGER;
  switch (kind) {
  case CXType_Float:
  case CXType_Double:
  case CXType_LongDouble:
  case CXType_Float128:
  case CXType_Half:
  case CXType_Float16:
  case CXType_BFloat16:
  case CXType_Complex:
    return FP_TYPE_FLOATING;
  case CXType_Pointer:
    return FP_TYPE_POINTER;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray:
    return FP_TYPE_ARRAY;
  default:
    return FP_TYPE_OTHER;
  }
}

fp_type fp_type_of(CXType type)
{
  type = clang_getCanonicalType(type);
  bool is_volatile = type.kind == CXType_Atomic || clang_isVolatileQualifiedType(type);
  if (type.kind == CXType_Enum)
    type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  fp_type result = {.kind = type_kind(type.kind),
                    .is_unsigned = is_unsigned_kind(type.kind),
                    .is_volatile = is_volatile};
  if (result.kind == FP_TYPE_INTEGER || result.kind == FP_TYPE_FLOATING) {
    result.bytes = (unsigned)clang_Type_getSizeOf(type);
    result.bits = type.kind == CXType_Bool ? 1 : result.bytes * CHAR_BIT;
  }
  return result;
}

CXType fp_unqualified(CXType type)
{
  return type.kind == CXType_Invalid ? type : clang_getUnqualifiedType(type);
}

CXType fp_pointee(CXCursor cursor)
{
  CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
  return clang_getCanonicalType(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                            : clang_getElementType(type));
}

const fp_syntax *fp_without_casts(const fp_syntax *node)
{
  while (node->kind == CXCursor_CStyleCastExpr)
    node = node->children.items[0];
  return node;
}

/* "do { ... } while (0)", as macros wrap their statements. */
static bool runs_once(const fp_syntax *node)
{
  const fp_syntax *test = node->children.count == 2 ? node->children.items[1] : NULL;
  return test && test->kind == CXCursor_IntegerLiteral && test->value == 0;
}

bool fp_is_loop(const fp_syntax *node)
{
  return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
         (node->kind == CXCursor_DoStmt && !runs_once(node));
}

bool fp_is_address(const fp_syntax *node)
{
  return node->type.kind == FP_TYPE_POINTER || node->type.kind == FP_TYPE_ARRAY;
}

bool fp_is_assignment(const fp_syntax *node)
{
  return node->binary >= CXBinaryOperator_Assign && node->binary <= CXBinaryOperator_OrAssign;
}

bool fp_is_increment(const fp_syntax *node)
{
  return node->unary >= CXUnaryOperator_PostInc && node->unary <= CXUnaryOperator_PreDec;
}

bool fp_is_indirection(const fp_syntax *node)
{
  return node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref;
}

bool fp_is_store(const fp_syntax *node)
{
  return fp_is_assignment(node) || fp_is_increment(node);
}

bool fp_is_comparison(const fp_syntax *node)
{
  return node->binary >= CXBinaryOperator_LT && node->binary <= CXBinaryOperator_NE;
}

bool fp_is_branch(const fp_syntax *node)
{
  return node->kind == CXCursor_IfStmt || node->kind == CXCursor_ConditionalOperator ||
         node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr;
}

fp_symbol *fp_named_variable(const fp_syntax *node)
{
  bool is_name = node->kind == CXCursor_DeclRefExpr && node->symbol->kind == FP_VARIABLE;
  return is_name ? node->symbol : NULL;
}

static void read_integer(fp_syntax *node)
{
  CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
  node->kind = CXCursor_UnexposedExpr;
  if (!result)
    return;
  if (clang_EvalResult_getKind(result) == CXEval_Int) {
    node->value = clang_EvalResult_getAsLongLong(result);
    if (node->value >= 0 || !clang_EvalResult_isUnsignedInt(result))
      node->kind = CXCursor_IntegerLiteral;
  }
  clang_EvalResult_dispose(result);
}

static bool read_child(fp_file *file, fp_syntax *node, CXCursor cursor)
{
  fp_syntax *child = fp_syntax_read(file, cursor);
  if (!child)
    return false;
  node->has_loop |= child->has_loop;
  node->hides_effects |= child->hides_effects;
  return FP_PUSH(&file->arena, node->children, child);
}

static bool read_children(fp_file *file, fp_syntax *node)
{
  fp_cursor_list cursors = fp_cursor_children(file, node->cursor);
  for (size_t i = 0; i < cursors.count; i++) {
    enum CXCursorKind kind = cursors.items[i].kind;
    if (kind == CXCursor_VarDecl || kind == CXCursor_FunctionDecl)
      fp_read_linkage(file, cursors.items[i]);
    bool is_code = clang_isExpression(kind) || clang_isStatement(kind) || kind == CXCursor_VarDecl;
    if (is_code && !read_child(file, node, cursors.items[i]))
      return false;
    if (clang_isDeclaration(kind) && !is_code && kind != CXCursor_EnumDecl)
      node->hides_effects |= fp_sizes_have_effects(file, cursors.items[i]);
  }
  return true;
}

/* Its children are the sizes in its type, then its initialiser. */
static void finish_declaration(fp_syntax *node)
{
  node->symbol->declared = node->first;
  if (node->children.count &&
      !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node->cursor)))
    node->symbol->definition = node->children.items[node->children.count - 1];
}

static void finish_call(fp_file *file, fp_syntax *node)
{
  const fp_syntax *callee = node->children.items[0];
  if (callee->kind != CXCursor_DeclRefExpr || callee->symbol->kind != FP_FUNCTION)
    return;
  node->symbol = callee->symbol;
  node->children.items++;
  node->children.count--;
  FP_PUSH(&file->arena, node->symbol->calls, node);
}

/* _Generic, __builtin_choose_expr, __real__ and __imag__ give an operand as an lvalue. */
static bool passes_lvalue_on(const fp_syntax *node)
{
  return node->kind == CXCursor_GenericSelectionExpr || node->kind == CXCursor_UnexposedExpr ||
         node->unary == CXUnaryOperator_Real || node->unary == CXUnaryOperator_Imag;
}

static void record_write(fp_file *file, const fp_syntax *target, bool by_address)
{
  /* Nothing follows a value through those, so they count as taking the address. */
  for (size_t i = 0; passes_lvalue_on(target) && i < target->children.count; i++)
    record_write(file, target->children.items[i], true);
  fp_symbol *variable = target->field ? target->field : fp_named_variable(target);
  if (!variable || (by_address && variable->type.kind == FP_TYPE_ARRAY && !variable->function))
    return;
  variable->is_address_taken |= by_address;
  FP_PUSH(&file->arena, variable->writes, file->nodes);
}

static void record_effects(fp_file *file, const fp_syntax *node)
{
  if (node->children.count && (fp_is_store(node) || node->unary == CXUnaryOperator_AddrOf))
    record_write(file, node->children.items[0], node->unary == CXUnaryOperator_AddrOf);
  for (size_t i = 0; node->kind == CXCursor_GCCAsmStmt && i < node->children.count; i++)
    record_write(file, node->children.items[i], true);
  if (file->reading &&
      (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt ||
       node->kind == CXCursor_GCCAsmStmt))
    file->reading->has_goto = true;
  if (node->kind == CXCursor_ForStmt && node->children.count > 1) {
    const fp_syntax *step = node->children.items[node->children.count - 2];
    if (fp_is_store(step) && fp_named_variable(step->children.items[0]))
      step->children.items[0]->symbol->is_iterator = true;
  }
}

static bool is_implicit_cast(const fp_syntax *node, CXCursor operand)
{
  return node->kind == CXCursor_UnexposedExpr &&
         clang_equalRanges(clang_getCursorExtent(node->cursor), clang_getCursorExtent(operand));
}

static bool changes_value(fp_type to, fp_type from)
{
  if (to.kind == FP_TYPE_INTEGER && from.kind == FP_TYPE_INTEGER)
    return to.bits != from.bits || to.is_unsigned != from.is_unsigned;
  return to.kind != from.kind && (to.kind == FP_TYPE_INTEGER || to.kind == FP_TYPE_FLOATING);
}

/* Return what stands for "node" in the tree: itself, or its operand. */
static fp_syntax *simplify(fp_file *file, fp_syntax *node)
{
  if (node->kind == CXCursor_CStyleCastExpr && node->children.count) {
    for (size_t i = 0; node->type.kind == FP_TYPE_POINTER && i + 1 < node->children.count; i++)
      node->hides_effects |= fp_has_effects(node->children.items[i]);
    node->children.items += node->children.count - 1;
    node->children.count = 1;
  }
  if (node->children.count != 1)
    return node;
  fp_syntax *operand = node->children.items[0];
  if (node->kind == CXCursor_ParenExpr || node->unary == CXUnaryOperator_Extension)
    return operand;
  if (node->kind != CXCursor_UnexposedExpr ||
      !is_implicit_cast(node, fp_cursor_children(file, node->cursor).items[0]))
    return node;
  node->kind = CXCursor_CStyleCastExpr;
  return changes_value(node->type, operand->type) ? node : operand;
}

static bool is_constant(const fp_syntax *node)
{
  if (node->kind == CXCursor_DeclRefExpr)
    return node->symbol->kind == FP_CONSTANT;
  bool is_operator =
      node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_UnaryOperator ||
      node->kind == CXCursor_ConditionalOperator || node->kind == CXCursor_CStyleCastExpr;
  if (!is_operator || node->type.kind != FP_TYPE_INTEGER)
    return node->kind == CXCursor_IntegerLiteral;
  for (size_t i = 0; i < node->children.count; i++)
    if (!node->children.items[i]->is_constant)
      return false;
  return true;
}

static fp_syntax *name_macro(fp_file *file, CXCursor cursor, fp_syntax *node, fp_symbol *macro)
{
  fp_syntax *name = macro ? FP_NEW(&file->arena, fp_syntax) : NULL;
  if (!name)
    return node;
  *name = (fp_syntax){.kind = CXCursor_DeclRefExpr,
                      .cursor = cursor,
                      .type = node->type,
                      .symbol = macro,
                      .is_constant = true,
                      .first = node->first,
                      .last = node->last};
  return name;
}

static bool read_parts(fp_file *file, fp_syntax *node)
{
  switch (node->kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_UnaryExpr:
    read_integer(node);
    node->hides_effects =
        node->kind != CXCursor_IntegerLiteral && fp_sizes_have_effects(file, node->cursor);
    return true;
  case CXCursor_DeclRefExpr:
    node->symbol = fp_symbol_of(file, clang_getCursorReferenced(node->cursor));
    return node->symbol != NULL;
  case CXCursor_VarDecl:
    node->symbol = fp_symbol_of(file, node->cursor);
    if (!node->symbol || !read_children(file, node))
      return false;
    finish_declaration(node);
    node->hides_effects |= fp_has_active_attribute(file, node->cursor);
    return true;
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    node->binary = clang_getCursorBinaryOperatorKind(node->cursor);
    return read_children(file, node);
  case CXCursor_UnaryOperator:
    node->unary = clang_getCursorUnaryOperatorKind(node->cursor);
    return read_children(file, node);
  case CXCursor_MemberRefExpr:
    if (!read_children(file, node))
      return false;
    if (node->children.count == 1)
      node->field = fp_symbol_of(file, clang_getCursorReferenced(node->cursor));
    return true;
  case CXCursor_CallExpr:
    if (!read_children(file, node))
      return false;
    if (node->children.count)
      finish_call(file, node);
    return true;
  default:
    return read_children(file, node);
  }
}

fp_syntax *fp_syntax_read(fp_file *file, CXCursor cursor)
{
  fp_syntax *node = FP_NEW(&file->arena, fp_syntax);
  if (!node)
    return NULL;
  *node = (fp_syntax){.kind = cursor.kind, .cursor = cursor, .first = ++file->nodes};
  node->last = node->first;

  if (file->nesting >= FP_MAX_NESTING) {
    node->kind = CXCursor_InvalidCode;
    if (file->reading)
      file->reading->is_too_deep = true;
    return node;
  }
  if (!clang_isStatement(cursor.kind))
    node->type = fp_type_of(clang_getCursorType(cursor));
  file->nesting++;
  bool done = read_parts(file, node);
  file->nesting--;
  if (!done)
    return NULL;
  node->last = file->nodes;
  node->has_loop |= fp_is_loop(node);
  record_effects(file, node);
  node = simplify(file, node);
  node->is_constant = is_constant(node);
  fp_symbol *macro = node->is_constant ? fp_macro_of(file, cursor, node) : NULL;
  node = name_macro(file, cursor, node, macro);
  return macro && node->symbol == macro ? name_macro(file, cursor, node, fp_alias_of(file, node))
                                        : node;
}

const fp_syntax *fp_function_body(fp_file *file, fp_symbol *function)
{
  if (function->is_read)
    return function->definition;
  function->is_read = true;
  CXCursor definition = clang_getCursorDefinition(function->cursor);
  if (clang_Cursor_isNull(definition))
    return NULL;
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
    fp_symbol *argument = fp_symbol_of(file, clang_Cursor_getArgument(definition, i));
    if (!argument)
      return NULL;
    argument->function = function;
    argument->place = i;
    argument->declared = ++file->nodes;
  }
  fp_cursor_list parts = fp_cursor_children(file, definition);
  file->reading = function;
  bool hides_effects = false;
  for (size_t i = 0; i < parts.count; i++)
    if (parts.items[i].kind == CXCursor_CompoundStmt)
      function->definition = fp_syntax_read(file, parts.items[i]);
    else if (parts.items[i].kind == CXCursor_ParmDecl)
      hides_effects |= fp_sizes_have_effects(file, parts.items[i]);
  function->hides_effects =
      hides_effects || (function->definition && function->definition->hides_effects);
  file->reading = NULL;
  return function->definition;
}

const fp_syntax *fp_called_body(fp_file *file, fp_symbol *function)
{
  return fp_is_replaceable_function(file, function) ? NULL : fp_function_body(file, function);
}

bool fp_is_in_main_file(const fp_file *file, CXCursor cursor)
{
  CXFile place = NULL;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &place, NULL, NULL, NULL);
  return place && clang_File_isEqual(place, file->main);
}

/* An initialiser can only take the address of a variable, and a header's function may do anything
 * to it. */
static enum CXChildVisitResult record_escape(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  fp_file *file = data;
  if (cursor.kind != CXCursor_DeclRefExpr)
    return CXChildVisit_Recurse;
  CXCursor named = clang_getCursorReferenced(cursor);
  bool is_own = clang_Cursor_hasVarDeclGlobalStorage(named) == 1 && fp_is_in_main_file(file, named);
  fp_symbol *variable = is_own ? fp_symbol_of(file, named) : NULL;
  if (variable && variable->type.kind != FP_TYPE_ARRAY && !variable->is_address_taken &&
      !clang_isConstQualifiedType(fp_declared_type(variable))) {
    variable->is_address_taken = true;
    FP_PUSH(&file->arena, variable->writes, ++file->nodes);
  }
  return CXChildVisit_Continue;
}

static void read_declaration(fp_file *file, CXCursor cursor)
{
  if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_FunctionDecl)
    fp_read_linkage(file, cursor);
  if (cursor.kind == CXCursor_VarDecl) {
    fp_symbol *variable = fp_symbol_of(file, cursor);
    if (variable)
      variable->is_final |= clang_Cursor_getStorageClass(cursor) != CX_SC_Extern;
    if (variable && !variable->declared)
      variable->declared = ++file->nodes;
    /* Tables are not worth a tree. */
    if (variable && variable->type.kind == FP_TYPE_POINTER)
      fp_syntax_read(file, cursor);
    else
      fp_visit_children(cursor, record_escape, file);
  } else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
    fp_symbol *function = fp_is_in_main_file(file, cursor) ? fp_symbol_of(file, cursor) : NULL;
    /* GNU C lets a real definition follow one that is only for inlining. */
    if (function && clang_isCursorDefinition(function->cursor) &&
        !clang_equalCursors(cursor, function->cursor))
      fp_add_linked_name(file, function->name, strlen(function->name));
    if (function && fp_function_body(file, function))
      FP_PUSH(&file->arena, file->functions, function);
    else if (!clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
      fp_visit_children(cursor, record_escape, file);
  }
}

bool fp_file_read(fp_file *file)
{
  file->buckets = FP_NEW_ARRAY(&file->arena, fp_symbol *, FP_SYMBOL_BUCKETS);
  if (!file->buckets)
    return false;
  fp_cursor_list top = fp_cursor_children(file, clang_getTranslationUnitCursor(file->unit));
  for (size_t i = 0; i < top.count; i++)
    if (top.items[i].kind == CXCursor_MacroDefinition)
      fp_macro_record(file, top.items[i]);
  fp_macros_sort(file);
  for (size_t i = 0; i < top.count; i++)
    read_declaration(file, top.items[i]);
  return !file->arena.failed;
}

double fp_constant_value(const fp_syntax *node)
{
  CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
  if (!result)
    return NAN;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  double value = kind == CXEval_Float ? clang_EvalResult_getAsDouble(result)
                 : kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                      : NAN;
  clang_EvalResult_dispose(result);
  return value;
}

bool fp_is_power_of_two(const fp_syntax *node)
{
  int exponent = 0;
  return fabs(frexp(fp_constant_value(node), &exponent)) == 0.5;
}
