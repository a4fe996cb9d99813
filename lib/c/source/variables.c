/* The symbols of a file: one for each variable, enumerator and function that its code names. */
#include "c/source/syntax.h"

typedef struct {
  fp_file *file;
  fp_cursor_list cursors;
} collector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  collector *c = data;
  return FP_PUSH(&c->file->arena, c->cursors, cursor) ? CXChildVisit_Continue : CXChildVisit_Break;
}

fp_cursor_list fp_cursor_children(fp_file *file, CXCursor cursor)
{
  collector c = {.file = file};
  fp_visit_children(cursor, collect, &c);
  return c.cursors;
}

typedef struct {
  CXCursorVisitor visitor;
  void *data;
  CXCursorSet seen;
} single_visit;

static enum CXChildVisitResult visit_once(CXCursor cursor, CXCursor parent, CXClientData data)
{
  const single_visit *own = data;
  bool may_repeat =
      parent.kind == CXCursor_UnexposedExpr && clang_isExpression(cursor.kind) &&
      cursor.kind != CXCursor_DeclRefExpr &&
      (cursor.kind < CXCursor_IntegerLiteral || cursor.kind > CXCursor_CharacterLiteral);
  if (may_repeat && !clang_CXCursorSet_insert(own->seen, cursor))
    return CXChildVisit_Continue;
  return own->visitor(cursor, parent, own->data);
}

bool fp_visit_children(CXCursor cursor, CXCursorVisitor visitor, void *data)
{
  single_visit own = {visitor, data, clang_createCXCursorSet()};
  bool has_stopped = clang_visitChildren(cursor, visit_once, &own);
  clang_disposeCXCursorSet(own.seen);
  return has_stopped;
}

const char *fp_file_string(fp_file *file, CXString take)
{
  const char *copy = fp_arena_printf(&file->arena, "%s", clang_getCString(take));
  clang_disposeString(take);
  return copy;
}

static void describe_enumerator(fp_file *file, fp_symbol *symbol)
{
  symbol->kind = FP_CONSTANT;
  fp_cursor_list parts = fp_cursor_children(file, symbol->cursor);
  /* Its expression is kept so that "M = 2 * N" follows an option that changes N. */
  if (parts.count == 1 && clang_isExpression(parts.items[0].kind))
    symbol->definition = fp_syntax_read(file, parts.items[0]);
  if (symbol->definition && symbol->definition->is_constant)
    return;
  symbol->definition = FP_NEW(&file->arena, fp_syntax);
  if (symbol->definition)
    *symbol->definition = (fp_syntax){.kind = CXCursor_IntegerLiteral,
                                      .cursor = symbol->cursor,
                                      .type = symbol->type,
                                      .value = clang_getEnumConstantDeclValue(symbol->cursor)};
}

static void describe_variable(fp_file *file, fp_symbol *symbol)
{
  CXCursor definition = fp_symbol_declaration(symbol);
  CXType type = clang_getCursorType(definition);
  symbol->type = fp_type_of(type);
  symbol->is_static = clang_Cursor_hasVarDeclGlobalStorage(definition) == 1;
  bool is_visible = clang_getCursorLinkage(definition) == CXLinkage_External ||
                    (symbol->is_static && !fp_is_in_main_file(file, definition));
  symbol->is_shared = is_visible && !clang_isConstQualifiedType(clang_getCanonicalType(type));
  CXCursor initialiser = clang_Cursor_getVarDeclInitializer(definition);
  if (symbol->is_static && symbol->type.kind == FP_TYPE_INTEGER &&
      !clang_Cursor_isNull(initialiser))
    symbol->definition = fp_syntax_read(file, initialiser);
}

fp_symbol *fp_symbol_of(fp_file *file, CXCursor declaration)
{
  CXCursor cursor = clang_getCanonicalCursor(declaration);
  fp_symbol **bucket = &file->buckets[clang_hashCursor(cursor) % FP_SYMBOL_BUCKETS];
  for (fp_symbol *known = *bucket; known; known = known->next)
    if (clang_equalCursors(known->cursor, cursor))
      return known;
  fp_symbol *symbol = FP_NEW(&file->arena, fp_symbol);
  if (!symbol)
    return NULL;
  *symbol = (fp_symbol){.name = fp_file_string(file, clang_getCursorSpelling(cursor)),
                        .cursor = cursor,
                        .type = fp_type_of(clang_getCursorType(cursor)),
                        .next = *bucket};
  *bucket = symbol;
  if (cursor.kind == CXCursor_FunctionDecl)
    symbol->kind = FP_FUNCTION;
  else if (cursor.kind == CXCursor_EnumConstantDecl)
    describe_enumerator(file, symbol);
  else if (cursor.kind != CXCursor_FieldDecl)
    describe_variable(file, symbol);
  return symbol;
}

const char *fp_identifier(const fp_symbol *symbol)
{
  return symbol->identifier ? symbol->identifier : symbol->name;
}

static bool is_declared(const fp_symbol *variable, size_t first, size_t last)
{
  return !variable->is_static && variable->declared >= first && variable->declared <= last;
}

/* No region assigns a whole structure, and passing its address to an accessor changes nothing. */
static bool moves(const fp_symbol *owner, size_t first, size_t last)
{
  if (owner->type.kind != FP_TYPE_OTHER)
    return fp_is_written(owner, first, last);
  return owner->owner ? moves(owner->owner, first, last) : is_declared(owner, first, last);
}

bool fp_is_written(const fp_symbol *variable, size_t first, size_t last)
{
  if (variable->owner)
    return moves(variable->owner, first, last) ||
           (variable->field && fp_is_written(variable->field, first, last));
  if (is_declared(variable, first, last))
    return true;
  size_t low = 0;
  size_t high = variable->writes.count;
  while (low < high) {
    size_t middle = low + ((high - low) / 2);
    if (variable->writes.items[middle] < first)
      low = middle + 1;
    else
      high = middle;
  }
  return low < variable->writes.count && variable->writes.items[low] <= last;
}

bool fp_is_fixed(const fp_symbol *symbol)
{
  return !symbol->writes.count && !symbol->is_shared && !symbol->type.is_volatile;
}

bool fp_is_surely_fixed(const fp_file *file, const fp_symbol *symbol)
{
  return fp_is_fixed(symbol) && (file->reading_for != FP_FOR_REWRITING || !symbol->is_static ||
                                 clang_isConstQualifiedType(fp_declared_type(symbol)));
}

bool fp_is_constant(const fp_symbol *symbol)
{
  if (symbol->kind != FP_VARIABLE)
    return symbol->kind == FP_CONSTANT;
  return fp_is_fixed(symbol) && symbol->type.kind == FP_TYPE_INTEGER && symbol->definition &&
         symbol->definition->is_constant;
}

static void add_sizes(fp_file *file, CXCursor declaration, fp_syntax_list *sizes)
{
  fp_cursor_list parts = fp_cursor_children(file, declaration);
  if (parts.count && !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)))
    parts.count--;
  for (size_t i = 0; i < parts.count; i++) {
    CXCursor part = parts.items[i];
    if (part.kind == CXCursor_TypeRef &&
        clang_getCursorReferenced(part).kind == CXCursor_TypedefDecl)
      add_sizes(file, clang_getCursorReferenced(part), sizes);
    fp_syntax *size = clang_isExpression(part.kind) ? fp_syntax_read(file, part) : NULL;
    if (size)
      FP_PUSH(&file->arena, *sizes, size);
  }
}

fp_syntax_list fp_declared_sizes(fp_file *file, fp_symbol *array)
{
  if (!array->has_sizes)
    add_sizes(file, fp_symbol_declaration(array), &array->sizes);
  array->has_sizes = true;
  return array->sizes;
}

/* Both are read where they are declared, so their variables must never change. */
static bool is_same_size(const fp_file *file, const fp_syntax *one, const fp_syntax *other,
                         const fp_syntax *call)
{
  const fp_symbol *variable = fp_named_variable(one);
  if (call && variable && variable->function == call->symbol)
    return variable->type.bits >= call->children.items[variable->place]->type.bits &&
           is_same_size(file, call->children.items[variable->place], other, NULL);
  if (one->kind != other->kind || one->binary != other->binary || one->unary != other->unary ||
      one->symbol != other->symbol || one->value != other->value || one->field ||
      one->type.bits != other->type.bits || one->children.count != other->children.count ||
      (variable && !fp_is_surely_fixed(file, variable)) ||
      (one->children.count && !one->binary && one->kind != CXCursor_CStyleCastExpr))
    return false;
  for (size_t i = 0; i < one->children.count; i++)
    if (!is_same_size(file, one->children.items[i], other->children.items[i], call))
      return false;
  return true;
}

bool fp_lead_to_same_rows(fp_file *file, fp_symbol *one, fp_symbol *other, const fp_syntax *call)
{
  CXType a = fp_pointee(one->cursor), b = fp_pointee(other->cursor);
  size_t rows = 0;
  for (; fp_type_of(a).kind == FP_TYPE_ARRAY && fp_type_of(b).kind == FP_TYPE_ARRAY; rows++) {
    if (clang_isVolatileQualifiedType(a) || clang_isVolatileQualifiedType(b))
      return false;
    a = clang_getCanonicalType(clang_getElementType(a));
    b = clang_getCanonicalType(clang_getElementType(b));
  }
  if (a.kind == CXType_Invalid || a.kind == CXType_Void || fp_type_of(a).is_volatile ||
      fp_type_of(b).is_volatile || !clang_equalTypes(fp_unqualified(a), fp_unqualified(b)))
    return false;
  fp_syntax_list own = fp_declared_sizes(file, one), others = fp_declared_sizes(file, other);
  for (size_t d = 0; d < rows; d++)
    if (d >= own.count || d >= others.count ||
        !is_same_size(file, own.items[d], others.items[d], call))
      return false;
  return true;
}

CXCursor fp_symbol_declaration(const fp_symbol *symbol)
{
  CXCursor definition = clang_getCursorDefinition(symbol->cursor);
  return clang_Cursor_isNull(definition) ? symbol->cursor : definition;
}

CXType fp_declared_type(const fp_symbol *variable)
{
  return clang_getCanonicalType(clang_getCursorType(fp_symbol_declaration(variable)));
}
