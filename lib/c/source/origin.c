#include "c/source/origin.h"

#include <string.h>

bool fp_has_symbol(const fp_symbol_list *list, const fp_symbol *symbol)
{
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] == symbol)
      return true;
  return false;
}

void fp_add_symbol(fp_arena *arena, fp_symbol_list *list, fp_symbol *symbol)
{
  if (!fp_has_symbol(list, symbol))
    FP_PUSH(arena, *list, symbol);
}

const fp_walker_value *fp_walker_value_at(const fp_region_origin *origin, const fp_symbol *variable,
                                          const fp_statement *statement)
{
  for (size_t i = 0; i < origin->values.count; i++) {
    const fp_walker_value *value = &origin->values.items[i];
    if (value->variable == variable && value->statement == statement)
      return value;
  }
  return NULL;
}

bool fp_holds_structures(const fp_symbol *variable)
{
  CXType type = clang_getCanonicalType(clang_getCursorType(variable->cursor));
  while (type.kind == CXType_Pointer || fp_type_of(type).kind == FP_TYPE_ARRAY)
    type = clang_getCanonicalType(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                              : clang_getElementType(type));
  return type.kind == CXType_Record;
}

bool fp_holds_pointers(const fp_symbol *variable)
{
  return fp_pointee(variable->cursor).kind == CXType_Pointer;
}

bool fp_syntax_contains(const fp_syntax *outer, const fp_syntax *inner)
{
  return inner->first >= outer->first && inner->first <= outer->last;
}

bool fp_is_declared_in(const fp_symbol *variable, const fp_syntax *node)
{
  if (variable->kind != FP_VARIABLE || variable->is_static || variable->declared < node->first ||
      variable->declared > node->last)
    return false;
  /* The block around a run leaves out the declarations that move before it. */
  for (size_t i = 0; node->kind == CXCursor_CompoundStmt && i < node->children.count; i++)
    if (variable->declared <= node->children.items[i]->last)
      return variable->declared >= node->children.items[i]->first;
  return true;
}

bool fp_has_entry_point(const fp_syntax *node)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (fp_has_entry_point(node->children.items[i]))
      return true;
  return node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
         node->kind == CXCursor_DefaultStmt;
}

/* A loop that starts by setting the variable never sees its earlier value. */
static bool may_read(const fp_syntax *node, const fp_symbol *variable, const fp_syntax *nest)
{
  if (node->kind == CXCursor_ForStmt && node->children.count == 4) {
    const fp_syntax *start = node->children.items[0];
    if (start->binary == CXBinaryOperator_Assign &&
        fp_named_variable(start->children.items[0]) == variable &&
        ((node->first >= nest->first && node->last <= nest->last) ||
         !fp_syntax_contains(node, nest)) &&
        !fp_has_entry_point(node))
      return may_read(start->children.items[1], variable, nest);
  }
  for (size_t i = 0; i < node->children.count; i++)
    if (may_read(node->children.items[i], variable, nest))
      return true;
  /* The size of a variable-length array type is evaluated, but is not in the tree. */
  return fp_named_variable(node) == variable ||
         (node->kind == CXCursor_UnexposedExpr && node->cursor.kind == CXCursor_UnaryExpr);
}

bool fp_has_unparsed_flow(const fp_symbol *function)
{
  return function->unparsed_uses.count;
}

bool fp_may_be_read_unparsed(const fp_symbol *variable, const fp_symbol *function)
{
  /* The attribute may be "cleanup", which passes the variable to a function. */
  return variable->unparsed_uses.count || clang_Cursor_hasAttrs(variable->cursor) ||
         fp_has_unparsed_flow(function);
}

bool fp_may_be_read_after(const fp_symbol *iterator, const fp_syntax *nest,
                          const fp_symbol *function)
{
  return !fp_is_declared_in(iterator, nest) &&
         (iterator->is_static || fp_may_be_read_unparsed(iterator, function) ||
          may_read(function->definition, iterator, nest));
}

const fp_syntax *fp_child_towards(const fp_syntax *node, const fp_syntax *inner)
{
  for (size_t i = 0; i < node->children.count; i++)
    if (fp_syntax_contains(node->children.items[i], inner))
      return node->children.items[i];
  return NULL;
}

bool fp_starts_in_macro(const fp_syntax *node)
{
  CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(node->cursor));
  unsigned spelled = 0;
  clang_getSpellingLocation(start, NULL, NULL, NULL, &spelled);
  return spelled != fp_offset_of(node) || !clang_Location_isFromMainFile(start);
}

bool fp_is_rewritten(const fp_file *file, const fp_syntax *node)
{
  if (node->kind != CXCursor_CompoundStmt || fp_starts_in_macro(node))
    return false;
  const char *text = clang_getFileContents(file->unit, file->main, NULL) + fp_offset_of(node) + 1;
  text += strspn(text, " \t\r\n");
  return strncmp(text, FP_REWRITTEN_MARK, strlen(FP_REWRITTEN_MARK)) == 0;
}
