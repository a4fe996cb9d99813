#include "c/emit/flow_symbols.h"

#include "c/emit/flow_library.h"
#include "c/source/written.h"

#include <math.h>

fp_flow_type fp_flow_type_of(CXCursor cursor, fp_type type)
{
  if (type.kind == FP_TYPE_OTHER) {
    CXType own = clang_getCanonicalType(clang_getCursorType(cursor));
    if (own.kind == CXType_Vector || own.kind == CXType_ExtVector)
      type = fp_type_of(clang_getElementType(own));
  }
  if (type.kind == FP_TYPE_INTEGER)
    return FP_FLOW_INTEGER;
  return type.kind == FP_TYPE_FLOATING ? FP_FLOW_FLOATING : FP_FLOW_POINTER;
}

static bool is_aggregate_variable(const fp_symbol *variable)
{
  return fp_flow_type_of(variable->cursor, variable->type) == FP_FLOW_POINTER &&
         !fp_is_pointer(variable);
}

bool fp_is_aggregate(const fp_syntax *node)
{
  if (node->symbol && node->kind != CXCursor_CallExpr)
    return is_aggregate_variable(node->symbol);
  return node->type.kind != FP_TYPE_POINTER &&
         fp_flow_type_of(node->cursor, node->type) == FP_FLOW_POINTER;
}

/* Functions. */

/* Return the nodes that no constant argument could cut off. */
static size_t lasting_size(const fp_syntax *node)
{
  size_t size = 1;
  if (node->kind == CXCursor_InitListExpr)
    return size;
  for (size_t i = 0;
       !fp_is_branch(node) && node->kind != CXCursor_SwitchStmt && i < node->children.count; i++)
    size += lasting_size(node->children.items[i]);
  return size;
}

/* Well beyond what compilers inline unasked. */
static bool is_too_large_to_inline(const fp_symbol *function)
{
  enum { MOST_NODES = 600 };
  CXCursor definition = clang_getCursorDefinition(function->cursor);
  return !clang_Cursor_isFunctionInlined(definition) && !clang_Cursor_hasAttrs(definition) &&
         lasting_size(function->definition) > MOST_NODES;
}

fp_flow_function *fp_flow_function_of(fp_flow_reader *r, fp_symbol *function)
{
  if (!function->flow && fp_function_body(r->file, function)) {
    int parameters = clang_Cursor_getNumArguments(clang_getCursorDefinition(function->cursor));
    bool is_private = clang_getCursorLinkage(function->cursor) == CXLinkage_Internal;
    fp_flow_linkage linkage = is_private ? FP_FLOW_PRIVATE : FP_FLOW_PUBLIC;
    if (fp_is_never_inlined(r->file, function) || (!is_private && is_too_large_to_inline(function)))
      linkage = FP_FLOW_NEVER_INLINED;
    function->flow = FP_NEW(&r->file->arena, fp_flow_symbol);
    if (function->flow && FP_PUSH(&r->file->arena, r->functions, function))
      function->flow->function = fp_flow_add_function(r->flow, parameters, linkage);
  }
  return function->flow ? function->flow->function : NULL;
}

void fp_flow_mention(fp_flow_reader *r, fp_symbol *function, const fp_syntax *operation)
{
  fp_flow_function *defined = fp_flow_function_of(r, function);
  if (defined)
    fp_flow_take_address(r->flow, defined);
  else if (fp_may_be_evaluated_otherwise(function))
    fp_flow_take_library_address(r->flow, operation);
}

void fp_flow_call_unnamed(fp_flow_reader *r, bool is_alias)
{
  enum { MOST_CALLS = 100000 }; /* which keeps the time linear */
  for (size_t i = 0; i < r->file->functions.count && r->unnamed_calls++ < MOST_CALLS; i++) {
    fp_symbol *each = r->file->functions.items[i];
    if (!each->calls.count &&
        (is_alias || clang_getCursorLinkage(each->cursor) == CXLinkage_Internal))
      fp_flow_take_address(r->flow, fp_flow_function_of(r, each));
  }
}

/* Variables. */

typedef struct {
  fp_flow_reader *reader;
  fp_flow_value address;
} initialiser;

/* Tables are not worth a tree, so only their names are read, and their strings. */
static enum CXChildVisitResult read_address(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  const initialiser *own = data;
  fp_flow_reader *r = own->reader;
  fp_flow_place place = {own->address, FP_FLOW_POINTER, 0};
  if (cursor.kind == CXCursor_StringLiteral)
    fp_flow_initialise(r->flow, place, own->address);
  fp_symbol *named = cursor.kind == CXCursor_DeclRefExpr
                         ? fp_symbol_of(r->file, clang_getCursorReferenced(cursor))
                         : NULL;
  if (named && named->kind == FP_FUNCTION)
    fp_flow_mention(r, named, fp_syntax_read(r->file, cursor));
  else if (named && named->kind == FP_VARIABLE && named->is_static)
    fp_flow_initialise(r->flow, place, fp_flow_variable_of(r, named).address);
  return CXChildVisit_Recurse;
}

/* Taking the address counts as a write, but need not lead to one. */
static void initialise(fp_flow_reader *r, const fp_symbol *variable)
{
  CXCursor declaration = fp_symbol_declaration(variable);
  if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)))
    return;
  fp_flow_value address = variable->flow->address;
  double number = variable->type.kind == FP_TYPE_INTEGER && variable->definition
                      ? fp_constant_value(variable->definition)
                      : NAN;
  if (!variable->is_shared && (!variable->writes.count || variable->is_address_taken))
    fp_flow_initialise(r->flow, (fp_flow_place){address, FP_FLOW_NUMBER, 0},
                       fp_flow_literal(r->flow, number));
  CXType element = fp_declared_type(variable);
  while (fp_type_of(element).kind == FP_TYPE_ARRAY)
    element = clang_getElementType(element);
  if (fp_flow_type_of(declaration, fp_type_of(element)) == FP_FLOW_POINTER)
    fp_visit_children(declaration, read_address, &(initialiser){r, address});
}

/* One table may lead to the next thousands of times, so only the outermost call reads them. */
static void add_table(fp_flow_reader *r, fp_symbol *variable)
{
  FP_PUSH(&r->file->arena, r->tables, variable);
  if (r->is_reading_tables)
    return;
  r->is_reading_tables = true;
  while (r->tables.count)
    initialise(r, r->tables.items[--r->tables.count]);
  r->is_reading_tables = false;
}

fp_flow_symbol fp_flow_variable_of(fp_flow_reader *r, fp_symbol *variable)
{
  if (variable->flow)
    return *variable->flow;
  fp_flow_symbol *own = variable->flow = FP_NEW(&r->file->arena, fp_flow_symbol);
  if (!own)
    return (fp_flow_symbol){0};
  if (!variable->is_static && !variable->is_address_taken && !is_aggregate_variable(variable))
    own->scalar = fp_flow_add_register(r->flow, fp_flow_type_of(variable->cursor, variable->type));
  else
    own->address =
        fp_flow_add_object(r->flow, variable->is_static ? FP_FLOW_STATIC : FP_FLOW_LOCAL);
  if (variable->is_static)
    add_table(r, variable);
  return *own;
}

typedef struct {
  fp_file *file;
  fp_symbol_list fields;
} field_list;

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
  field_list *list = data;
  FP_PUSH(&list->file->arena, list->fields, fp_symbol_of(list->file, field));
  return CXVisit_Continue;
}

/* Return the field that ".name = value" names, or NULL. */
static const fp_symbol *designated_field(fp_file *file, const fp_syntax *part)
{
  fp_cursor_list cursors = fp_cursor_children(file, part->cursor);
  return cursors.count == 2 && cursors.items[0].kind == CXCursor_MemberRef
             ? fp_symbol_of(file, clang_getCursorReferenced(cursors.items[0]))
             : NULL;
}

/* Once a member that is no scalar lacks its braces, the count is lost. */
const uintptr_t *fp_listed_fields(fp_flow_reader *r, const fp_syntax *list)
{
  uintptr_t *keys = FP_NEW_ARRAY(&r->file->arena, uintptr_t, list->children.count);
  field_list all = {.file = r->file};
  CXType type = clang_getCanonicalType(clang_getCursorType(list->cursor));
  if (type.kind == CXType_Record)
    clang_Type_visitFields(type, add_field, &all);
  for (size_t i = 0, next = 0; keys && i < list->children.count; i++) {
    const fp_syntax *part = list->children.items[i];
    const fp_symbol *field = next < all.fields.count ? all.fields.items[next++] : NULL;
    bool is_designated = part->kind == CXCursor_UnexposedExpr;
    if (is_designated)
      field = designated_field(r->file, part);
    if (field && is_aggregate_variable(field) && part->kind != CXCursor_InitListExpr)
      field = NULL;
    next = is_designated || !field ? SIZE_MAX : next;
    keys[i] = field ? (uintptr_t)field : FP_FLOW_ANY_FIELD;
  }
  return keys;
}
